#pragma once

#include <array>
#include <cstdint>

#include "messages/types/collation.hpp"

// How characters weigh in SQL Server's two orders for Latin1_General: Windows' word sort, and the string sort
// that varchar has under a SQL_ collation. Rows lie in partitions by these weights.
//
// Texts with equal weights have to have one distribution hash. So where Windows takes one character for
// another that the hash tells apart, as ² for 2, the two sort side by side here and the tie is then broken.
namespace sixty::values {

struct sort_weight {
  enum class kind : std::uint8_t { base, accent, tie_breaker };

  kind what = kind::base;
  /// A base's place in the order, from 1; an accent's, from 2; or 0.
  std::uint8_t rank = 0;
  /// A base's case, width and kana type, as far as the collation tells them.
  std::uint8_t form = 0;
  /// For a tie breaker, and for a base that shares its rank with others. They are in order of code point.
  char32_t character = 0;

  bool operator==(const sort_weight&) const = default;
};

struct character_weights {
  std::array<sort_weight, 4> all{};
  std::uint8_t count = 0;

  const sort_weight* begin() const { return all.data(); }
  const sort_weight* end() const { return all.data() + count; }
};

/// Under a collation that is not binary.
character_weights weights_of(char32_t character, collation rules);
/// The rank of each ASCII character, or 0 for a tie breaker.
const std::array<std::uint8_t, 128>& ascii_ranks(collation rules);
/// The numbers that SQL Server itself gives a base of code page 1252, and an accent on it, in the string
/// sort.
std::uint8_t string_sort_number(const sort_weight& base);
std::uint8_t string_sort_number(const sort_weight& base, const sort_weight& accent);

}  // namespace sixty::values
