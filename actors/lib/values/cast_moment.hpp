#pragma once

#include <string_view>

#include "actors/lib/values/from_text.hpp"

namespace sixty::values {

/// What a style, or else SET DATEFORMAT, says of a date that is written as three numbers.
struct date_form {
  /// Unknown for a style that has no such form.
  date_order order = date_order::mdy;
  /// 2 or 4, or 0 for either.
  int year_digits = 0;
  bool is_hijri = false;
};

/// Reads a date or time as CAST does. `ambiguous_date` is for the order ydm, which only datetime and
/// smalldatetime have.
text_fault cast_moment(std::string_view text, const sql_type& type, date_form form, value& out);

}  // namespace sixty::values
