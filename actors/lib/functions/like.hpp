#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actors/lib/functions/operations.hpp"
#include "actors/lib/values/text_search.hpp"

namespace sixty::functions {

/// A LIKE pattern: %, _, [a-f] and [^abc], with characters compared under a collation. For one thread at a
/// time.
class like_pattern {
 public:
  /// Unless an operand `is_national`, a text's trailing blanks may be left unmatched.
  like_pattern(std::string_view pattern, std::optional<char32_t> escape, collation rules,
               bool is_national = false);

  /// Becomes another pattern, in the memory that it has.
  void read(std::string_view pattern, std::optional<char32_t> escape);

  bool matches(std::string_view text) const;
  /// Where what follows the leading % first matches, counted from 1, or 0.
  std::size_t position_in(std::string_view text) const;

  /// Worth its time before the first of some hundreds of texts.
  void prepare();
  /// The same two, for a chunk's texts.
  void match_all(std::span<const std::string_view> texts, std::uint8_t* matched) const;
  void find_in_all(std::span<const std::string_view> texts, std::int32_t* positions) const;

 private:
  /// Plain characters, or else one letter whose key is in (or, if negated, outside) the ranges.
  struct element {
    std::optional<values::sought_text> literal;
    bool negated = false;
    std::vector<std::pair<std::string, std::string>> ranges;
    /// Whether it takes each character: 1 if so, -1 if not, and 0 until it is first asked.
    mutable std::vector<std::int8_t> takes_character;
    /// Once it is prepared, 1 for each ASCII character that it does not take.
    vectors::ascii_map refuses{};
  };
  /// What lies between two %.
  using part = std::vector<element>;
  template <class Blocks>
  class matcher;

  element read_class(std::string_view& pattern, std::optional<char32_t> escape) const;
  std::string key_of(std::string_view letter) const;
  bool takes(const element& wanted, std::string_view letter) const;
  /// The rows that may match, by a test that is much quicker than matching.
  std::size_t find_candidates(std::span<const std::string_view> texts, std::uint32_t* rows) const;

  const values::weight_table* table_;
  bool counts_blanks_;
  /// It matters to the pattern that a surrogate pair is two characters.
  bool splits_pairs_ = false;
  bool is_prepared_ = false;
  /// No fewer than the characters that it takes, but for those that a % does.
  std::size_t length_ = 0;
  /// The first has to match at the start, and the last at the end. Only those two may be empty.
  std::vector<part> parts_;
};

/// The character of an ESCAPE clause. Throws unless it is just one.
char32_t escape_character(std::string_view clause);
kernel make_like(const signature& call);

}  // namespace sixty::functions
