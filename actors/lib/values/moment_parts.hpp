#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// Takes the text of a date and time apart. A file's field and a CAST each judge the parts by their own rules.
namespace sixty::values {

struct written_number {
  int amount = 0;
  int digits = 0;

  /// Two digits mean 1950 to 2049.
  int as_year() const { return digits > 2 ? amount : amount + (amount < 50 ? 2000 : 1900); }
};

struct moment_parts {
  /// The date's, as they were written.
  std::array<written_number, 3> numbers{};
  int count = 0;
  int named_month = 0;
  /// The date's whole text.
  std::string_view date;

  bool has_time = false;
  bool has_seconds = false;
  /// A T stands between the date and the time.
  bool is_joined = false;
  /// No part of the time is too large, as in 25:00.
  bool is_time_possible = true;
  /// Cut to whole ticks.
  std::int64_t time_of_day = 0;
  int fraction_digits = 0;
  /// What was cut is half a tick or more.
  bool rounds_up = false;

  /// From the end of the date or time, so with any blanks before it.
  std::string_view zone;
  int offset_minutes = 0;

  /// It has a spelling that files use and T-SQL does not: Sept, a decimal comma, UTC, +0100.
  bool is_informal = false;

  bool has_date() const { return count > 0 || named_month != 0; }
};

std::optional<moment_parts> split_moment(std::string_view text);

}  // namespace sixty::values
