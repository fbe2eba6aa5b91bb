#pragma once

#include <optional>
#include <string_view>

#include "actors/lib/values/calendar.hpp"

// The tabular Islamic calendar of CONVERT's styles 130 and 131, which Microsoft calls the Kuwaiti algorithm.
namespace sixty::values {

/// Gives nothing before the calendar's first year.
std::optional<civil_date> to_hijri(moment when);
/// Gives nothing for a day that the calendar lacks.
std::optional<civil_date> from_hijri(civil_date hijri);
std::string_view hijri_month_name(int month);

}  // namespace sixty::values
