#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <array>
#include "messages/values/collation.hpp"

namespace sixty {

/// A LIKE pattern: %, _, [a-f] and [^abc], with characters compared under a collation. For one thread at a
/// time.
class like_pattern {
 public:
  like_pattern(std::string_view pattern, std::optional<char32_t> escape, collation rules);
  bool matches(std::string_view text) const;

 private:
  /// Either any run of characters, or one whose key is in (or, if negated, outside) the ranges.
  struct element {
    bool any_run = false;
    bool negated = false;
    std::vector<std::pair<std::string, std::string>> ranges;
    /// Whether it takes each ASCII character: 1 if so, -1 if not, and 0 until it is first asked and for other
    /// bytes.
    mutable std::array<std::int8_t, 256> takes_ascii{};
  };

  std::string key_of(char32_t character) const;
  bool takes(const element& wanted, char32_t character) const;
  /// Removes a character from `text`, and says whether it matches.
  bool takes_next(const element& wanted, std::string_view& text) const;
  void skip_to_possible(std::size_t first, std::string_view& text) const;
  element read_class(std::string_view& pattern) const;

  collation rules_;
  std::vector<element> elements_;
};

}  // namespace sixty
