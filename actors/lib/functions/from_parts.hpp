#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"

// What the functions whose names end in FROMPARTS share with their kernel.
namespace sixty::functions {

/// The year, month and day; the hour, minute, second and fraction; and the offset's hours and minutes.
using moment_numbers = std::array<int, 9>;
inline constexpr moment_numbers parts_if_absent{1900, 1, 1};

struct from_parts_function {
  std::string_view name;
  type_id result;
  /// The place of its first argument among those numbers, and how many of them it takes.
  std::size_t first = 0;
  std::size_t count = 0;
  /// As one more argument.
  bool takes_scale = false;
};

inline constexpr auto from_parts_functions = std::to_array<from_parts_function>({
    {"DATEFROMPARTS", type_id::date, 0, 3},
    {"DATETIME2FROMPARTS", type_id::datetime2, 0, 7, true},
    {"DATETIMEFROMPARTS", type_id::datetime, 0, 7},
    {"DATETIMEOFFSETFROMPARTS", type_id::datetimeoffset, 0, 9, true},
    {"SMALLDATETIMEFROMPARTS", type_id::smalldatetime, 0, 5},
    {"TIMEFROMPARTS", type_id::time, 3, 4, true},
});

/// Nothing if a part is not valid.
inline std::optional<values::moment> moment_from(const moment_numbers& parts, int scale) {
  const auto [year, month, day, hour, minute, second, fraction, offset_hours, offset_minutes] = parts;
  const auto within = [](int part, int least, int end) { return part >= least && part < end; };
  if (!values::is_valid({year, month, day}) || !within(hour, 0, 24) || !within(minute, 0, 60) ||
      !within(second, 0, 60) || !within(fraction, 0, static_cast<int>(values::powers_of_ten[scale])) ||
      !within(offset_hours, -14, 15) || !within(offset_minutes, -59, 60) ||
      offset_hours * offset_minutes < 0 || std::abs(offset_hours * 60 + offset_minutes) > 14 * 60) {
    return std::nullopt;
  }
  return values::moment{values::days_to_ticks(values::to_days({year, month, day})) +
                            ((hour * 60 + minute) * 60 + second) * values::ticks_per_second +
                            fraction * static_cast<std::int64_t>(values::powers_of_ten[7 - scale]),
                        offset_hours * 60 + offset_minutes};
}

}  // namespace sixty::functions
