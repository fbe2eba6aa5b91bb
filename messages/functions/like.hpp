#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/values/collation.hpp"

namespace sixty {

/// A LIKE pattern: %, _, [a-f] and [^abc], with characters compared under a collation.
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
  };

  std::string key_of(char32_t character) const;
  element read_class(std::string_view& pattern) const;

  collation rules_;
  std::vector<element> elements_;
};

}  // namespace sixty
