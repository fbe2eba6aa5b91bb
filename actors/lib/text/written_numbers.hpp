#pragma once

#include <string>
#include <string_view>

#include "actors/lib/values/from_text.hpp"

// Numbers as people and spreadsheets write them. Only a field that the plain readers decline comes here.
namespace sixty::text {

struct undressed_number {
  std::string text;
  /// It was written as codes and telephone numbers can be too: `612 345`, `(1)` or `12-`.
  bool may_be_text = false;
};

/// Without the spaces or apostrophes between thousands, and with a plain minus in front, in place of a
/// typographic one, a trailing one or brackets. What is not such a number stays no number.
undressed_number undressed(std::string_view field);

/// Without a currency sign too.
std::string bare_number(std::string_view field);

/// Whether it is a number such as 1.234, which the other decimal mark would make a thousand times as much.
bool has_two_readings(std::string_view field);

/// Whether it has two readings, and `mark` gives the greater.
bool is_doubtfully_grouped(std::string_view field, decimal_mark mark);

}  // namespace sixty::text
