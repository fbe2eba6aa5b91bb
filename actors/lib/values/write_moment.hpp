#pragma once

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/write_digits.hpp"

namespace sixty::values {

inline constexpr std::size_t most_moment_size = 40;

inline char* write_date(civil_date date, char* to) {
  const auto year = static_cast<std::uint32_t>(date.year);
  write_two_digits(year % 100, write_two_digits(year / 100, to));
  to[4] = to[7] = '-';
  write_two_digits(date.month, to + 5);
  return write_two_digits(date.day, to + 8);
}

/// Writes what `format_moment` gives, and returns its end.
char* write_moment(moment when, const sql_type& type, char* to);

}  // namespace sixty::values
