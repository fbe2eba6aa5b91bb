#pragma once

#include <array>

#include "actors/lib/values/calendar.hpp"

// The arithmetic of date parts, which the row functions and the kernels share.
namespace sixty::functions {

enum class date_part : std::uint8_t {
  year,
  quarter,
  month,
  week,
  iso_week,
  day_of_year,
  weekday,
  day,
  hour,
  minute,
  second,
  millisecond,
  microsecond,
  nanosecond,
  tz_offset
};

/// For the parts from week to microsecond.
constexpr std::int64_t ticks_in(date_part part) {
  switch (part) {
    case date_part::week:
    case date_part::iso_week: return 7 * values::ticks_per_day;
    case date_part::hour: return 60 * values::ticks_per_minute;
    case date_part::minute: return values::ticks_per_minute;
    case date_part::second: return values::ticks_per_second;
    case date_part::millisecond: return 10'000;
    case date_part::microsecond: return 10;
    default: return values::ticks_per_day;
  }
}

constexpr int months_in(date_part part) {
  return part == date_part::year ? 12 : part == date_part::quarter ? 3 : 1;
}
constexpr int month_count(values::civil_date date) { return date.year * 12 + date.month - 1; }

/// The day is moved back to the month's end if need be. Gives a time before all others outside the calendar.
inline std::int64_t add_months(values::moment when, int128 months) {
  values::civil_date date = when.date();
  const int128 count = month_count(date) + months;
  if (count < 12 || count >= 12 * 10'000) return -1;
  date = {static_cast<int>(count) / 12, static_cast<int>(count) % 12 + 1, date.day};
  while (!values::is_valid(date)) --date.day;
  return values::days_to_ticks(values::to_days(date)) + when.time_of_day();
}

/// The year, quarter, month or day.
constexpr int calendar_part(date_part part, values::civil_date date) {
  switch (part) {
    case date_part::year: return date.year;
    case date_part::quarter: return (date.month + 2) / 3;
    case date_part::month: return date.month;
    default: return date.day;
  }
}

/// The hour, minute or second.
constexpr std::int64_t clock_part(date_part part, std::uint64_t ticks) {
  return static_cast<std::int64_t>(ticks / ticks_in(part) % (part == date_part::hour ? 24 : 60));
}

/// How many years, quarters, months, weeks or days have begun by a day, counted from 0001-01-01. Weeks turn
/// on Sunday.
constexpr std::uint32_t boundaries_until(date_part part, std::uint32_t day) {
  if (part <= date_part::month)
    return static_cast<std::uint32_t>(month_count(values::date_of_day(day))) / months_in(part);
  return part == date_part::week ? (day + 1) / 7 : day;
}

}  // namespace sixty::functions
