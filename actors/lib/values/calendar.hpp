#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "messages/base/bytes.hpp"
#include "messages/types/sql_type.hpp"

// Dates and times. A tick is 100 ns, and ticks count from 0001-01-01; days count from 1970-01-01.
namespace sixty::values {

inline constexpr std::int64_t ticks_per_second = 10'000'000;
inline constexpr std::int64_t ticks_per_minute = 60 * ticks_per_second;
inline constexpr std::int64_t ticks_per_day = 1440 * ticks_per_minute;
inline constexpr std::int32_t days_before_1970 = 719'162;

struct civil_date {
  int year = 1900;
  int month = 1;
  int day = 1;
};

constexpr bool is_valid(civil_date date) {
  if (date.year < 1 || date.year > 9999 || date.month < 1 || date.month > 12 || date.day < 1) return false;
  if (date.month != 2) return date.day <= 30 + ((date.month + (date.month >> 3)) & 1);
  return date.day <= (date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0) ? 29 : 28);
}

constexpr std::int32_t to_days(civil_date date) {
  // Years start in March here, which puts the leap day last.
  const auto year = static_cast<std::uint32_t>(date.year - (date.month <= 2 ? 1 : 0));
  const auto month = static_cast<std::uint32_t>(date.month + (date.month <= 2 ? 9 : -3));
  const std::uint32_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
  return static_cast<std::int32_t>(days) + date.day - 719'469;
}

/// Of a day counted from 0001-01-01. This is Neri and Schneider's way, which suits vector instructions.
constexpr civil_date date_of_day(std::uint32_t day) {
  const std::uint32_t quarter_days = 4 * (day + 306) + 3;  // From March of the year 0.
  const std::uint32_t in_century = quarter_days % 146'097 | 3;
  const std::uint32_t in_year = in_century % 1461 / 4;
  const std::uint32_t month_and_day = 2141 * in_year + 197'913;
  const bool is_next_year = in_year >= 306;
  return {static_cast<int>(quarter_days / 146'097 * 100 + in_century / 1461 + (is_next_year ? 1 : 0)),
          static_cast<int>((month_and_day >> 16) - (is_next_year ? 12 : 0)),
          static_cast<int>((month_and_day & 0xFFFF) / 2141 + 1)};
}

constexpr std::int64_t days_to_ticks(std::int32_t days) { return (days + days_before_1970) * ticks_per_day; }

/// The date that a time of day, an empty string or the number 0 stands on.
inline constexpr std::int64_t base_date_ticks = days_to_ticks(to_days({}));

/// What a wall clock shows, and how far it is ahead of UTC.
struct moment {
  std::int64_t ticks = base_date_ticks;
  int offset_minutes = 0;

  civil_date date() const;
  std::int64_t time_of_day() const { return ticks % ticks_per_day; }
};

/// Reads a stored value of any date or time type.
moment to_moment(int128 stored, const sql_type& type);
/// Rounds as `type` does and keeps what it keeps. Gives nothing outside the type's range.
std::optional<int128> from_moment(moment when, const sql_type& type);
/// The instant that a stored value compares and hashes as.
std::int64_t utc_ticks(int128 stored, const sql_type& type);

/// ISO order with a blank, and as many fraction digits as the type has: "2024-03-01 10:00:00.000".
std::string format_moment(moment when, const sql_type& type);
/// The fraction of the second, rounded to that many digits.
std::int64_t fraction_of(moment when, int scale);
/// "+02:00"
std::string format_offset(int minutes);
std::string_view month_name(int month);
std::string_view weekday_name(moment when);
/// 1 to 12 for an English month name or its first three letters, else 0.
int month_number(std::string_view name);

/// In UTC.
std::int64_t ticks_now();

}  // namespace sixty::values
