#pragma once

#include <optional>
#include <string_view>

namespace sixty::functions {

/// One of HASHBYTES' algorithms.
struct digest {
  static constexpr std::size_t most_size = 64;

  std::size_t size = 0;
  void (*write)(std::string_view input, char* to) = nullptr;
};

/// Nothing if T-SQL has none of that name. Throws for one that sixty lacks.
std::optional<digest> find_digest(std::string_view name);

}  // namespace sixty::functions
