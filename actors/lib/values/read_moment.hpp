#pragma once

#include <string_view>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/from_text.hpp"

namespace sixty::values {

struct written_moment {
  moment when;
  bool has_date = false;
  /// Digits past the seventh added a tick.
  bool is_rounded_up = false;
};

/// Reads a file's date, time or both, with an optional offset. A date is ISO, numeric in `order`, or names
/// its month.
text_fault read_moment(std::string_view text, date_order order, written_moment& out);

}  // namespace sixty::values
