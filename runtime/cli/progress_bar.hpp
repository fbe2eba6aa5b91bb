#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sixty::cli {

struct load_position {
  std::uint64_t bytes = 0;
  /// Unknown for a pipe.
  std::optional<std::uint64_t> total_bytes;
  std::uint64_t rows = 0;
  double seconds = 0;
};

/// One line, narrower than `columns`: how far a load is, its rate and the time left.
std::string progress_line(const load_position& at, std::size_t columns);

}  // namespace sixty::cli
