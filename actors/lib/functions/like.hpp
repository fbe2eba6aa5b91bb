#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/lib/functions/operations.hpp"

namespace sixty::functions {

/// A LIKE pattern: %, _, [a-f] and [^abc], with characters compared under a collation. For one thread at a
/// time.
class like_pattern {
 public:
  /// Unless an operand `is_national`, a text's trailing blanks may be left unmatched.
  like_pattern(std::string_view pattern, std::optional<char32_t> escape, collation rules,
               bool is_national = false);

  bool matches(std::string_view text) const;
  /// Where what follows the leading % first matches, counted from 1, or 0.
  std::size_t position_in(std::string_view text) const;

 private:
  /// Either any run of characters, or one whose key is in (or, if negated, outside) the ranges.
  struct element {
    bool any_run = false;
    bool negated = false;
    std::vector<std::pair<std::string, std::string>> ranges;
    /// For the first of some plain characters in a row: they, and how many they are.
    std::string literal;
    std::size_t literal_elements = 0;
    /// Whether it takes each ASCII character: 1 if so, -1 if not, and 0 until it is first asked.
    mutable std::array<std::int8_t, 128> takes_ascii{};
  };

  void add_literal(char32_t character);
  element read_class(std::string_view& pattern, std::optional<char32_t> escape) const;
  std::string key_of(std::string_view letter) const;
  bool takes(const element& wanted, std::string_view letter) const;

  // With `IsAscii`, the pattern and the text both are, so that each element takes one byte.
  /// Moves `text` on, and gives the number of elements that matched, from `next`.
  template <bool IsAscii>
  std::size_t take_next(std::size_t next, std::string_view& text) const;
  template <bool IsAscii>
  bool matches_all(std::size_t next, std::string_view text) const;
  bool matches_from(std::size_t next, std::string_view text, bool is_plain) const;
  void skip_to_possible(std::size_t first, std::string_view& text) const;

  collation rules_;
  bool counts_blanks_;
  bool is_ascii_;
  std::vector<element> elements_;
  /// Where the last literal starts among the elements.
  std::size_t last_literal_ = 0;
};

kernel make_like(const signature& call);

}  // namespace sixty::functions
