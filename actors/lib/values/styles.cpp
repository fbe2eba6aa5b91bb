#include "actors/lib/values/styles.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/hijri.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::values {
namespace {

// A date, then ^ and a time. Y and y are the year, m d the month and day, b the month's name, and e the day
// padded with a blank. H is the hour, I the hour of 12 padded with a blank, n s the minute and second, and p
// AM or PM. f is the fraction after a point, and c the same after a colon for datetime.
const std::map<int, std::string_view> date_styles{
    {0, "b e Y^I:np"},     {1, "m/d/y^"},         {2, "y.m.d^"},         {3, "d/m/y^"},
    {4, "d.m.y^"},         {5, "d-m-y^"},         {6, "d b y^"},         {7, "b d, y^"},
    {8, "^H:n:s"},         {9, "b e Y^I:n:scp"},  {10, "m-d-y^"},        {11, "y/m/d^"},
    {12, "ymd^"},          {13, "d b Y^H:n:sc"},  {14, "^H:n:sc"},       {20, "Y-m-d^H:n:s"},
    {21, "Y-m-d^H:n:sf"},  {22, "m/d/y^I:n:s p"}, {23, "Y-m-d^"},        {24, "^H:n:s"},
    {25, "Y-m-d^H:n:sf"},  {126, "Y-m-d^H:n:sf"}, {127, "Y-m-d^H:n:sf"}, {130, "e b Y^I:n:scp"},
    {131, "e/m/Y^I:n:scp"}};

bool is_hijri(int style) { return style >= 130; }

/// Empty if there is no such style. Those up to 21 have twins from 100, which always show the century.
std::string_view pattern_of(int style) {
  const auto found = date_styles.find(style >= 100 && style <= 121 ? style - 100 : style);
  return found == date_styles.end() ? "" : found->second;
}

std::string spell(char code, moment when, civil_date date, const sql_type& type, int style) {
  const std::int64_t seconds = when.time_of_day() / ticks_per_second;
  switch (code) {
    case 'Y': return fmt::format("{:04}", date.year);
    case 'y': return style >= 100 ? fmt::format("{:04}", date.year) : fmt::format("{:02}", date.year % 100);
    case 'm': return fmt::format("{:02}", date.month);
    case 'd': return fmt::format("{:02}", date.day);
    case 'e': return fmt::format("{:2}", date.day);
    case 'b':
      return std::string(is_hijri(style) ? hijri_month_name(date.month)
                                         : month_name(date.month).substr(0, 3));
    case 'H': return fmt::format("{:02}", seconds / 3600);
    case 'I': return fmt::format("{:2}", (seconds / 3600 + 11) % 12 + 1);
    case 'n': return fmt::format("{:02}", seconds / 60 % 60);
    case 's': return fmt::format("{:02}", seconds % 60);
    case 'p': return seconds < 12 * 3600 ? "AM" : "PM";
    case 'f': return format_fraction(when, type.counts_days() ? 3 : type.scale);
    case 'c':
      return type.counts_days() ? ":" + format_fraction(when, 3).substr(1)
                                : format_fraction(when, type.scale);
    default: return {code};
  }
}

std::string styled_moment(int128 stored, const sql_type& type, int style) {
  const auto halves = split(pattern_of(style), '^');
  if (halves.size() != 2 || (type.id == type_id::date && style % 100 == 14)) {
    fail(errc::bad_style, "{} is not a style for converting {} to text.", style, name_of(type.id));
  }
  const moment when = style == 127 ? moment{utc_ticks(stored, type)} : to_moment(stored, type);
  const auto date = is_hijri(style) ? to_hijri(when) : when.date();
  if (!date) fail(errc::before_hijri_calendar, "The Hijri calendar starts on 0622-07-18.");
  const bool is_iso = style == 126 || style == 127;
  std::vector<std::string> parts;
  for (const auto pattern :
       {type.id == type_id::time ? "" : halves[0], type.id == type_id::date ? "" : halves[1]}) {
    if (!pattern.empty()) parts.emplace_back();
    for (const char code : pattern) {
      if (!is_iso || code != 'f' || when.ticks % ticks_per_second != 0) {
        parts.back() += spell(code, when, *date, type, style);
      }
    }
  }
  if (parts.empty()) fail(errc::bad_number, "Style {} shows no part of a {}.", style, name_of(type.id));
  std::string text = join(parts, is_iso ? "T" : " ");
  if (type.id == type_id::time) text = std::string(trim(text));
  if (type.id != type_id::datetimeoffset || halves[1].empty()) return text;
  return text + (style == 127 ? "Z" : (style == 126 ? "" : " ") + format_offset(when.offset_minutes));
}

std::string styled_money(decimal amount, int style) {
  if (style == 2 || style == 126) return to_string(amount);
  std::string text = to_string(decimal{rescale(amount, 2).value_or(0), 2});
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (std::size_t at = text.size() - 3; style != 0 && at > sign + 3;) text.insert(at -= 3, ",");
  return text;
}

std::string styled_float(double number, int style) {
  if (style == 128 || style == 129) {
    fail(errc::unsupported, "sixty does not support the old float styles 128 and 129. Use style 3.");
  }
  // A tie goes away from zero, and the library's would go to even. Only a short binary fraction can be one.
  const bool is_short = number != 0 && std::abs(number) < 1e12 && number * 1024 == std::trunc(number * 1024);
  if (is_short && style <= 1) number = std::nextafter(number, 2 * number);
  std::string text = style < 1 || (style > 3 && style != 126) ? fmt::format("{:g}", number)
                                                              : fmt::format("{:.{}e}", number,
                                                                            style == 1   ? 7
                                                                            : style == 3 ? 16
                                                                                         : 15);
  if (const auto e = text.find('e'); e != std::string::npos && text.size() - e == 4) text.insert(e + 2, "0");
  return text;
}

}  // namespace

std::string styled_text(const value& given, const sql_type& type, style_number style) {
  if (type.is_temporal()) {
    return styled_moment(given.exact, type, style.value_or(type.counts_days() ? 0 : 121));
  }
  if (type.is_money()) return styled_money({given.exact, type.scale}, style.value_or(0));
  return type.is_float() ? styled_float(given.real, style.value_or(0)) : to_text(given, type);
}

date_form date_form_of(style_number style, const sql_type& type) {
  const int number = style.value_or(0);
  if (number == 0) return {};
  if (number < 0 && number >= style_of(last_value(date_order()))) return {static_cast<date_order>(-number)};
  const std::string_view pattern = pattern_of(number);
  if (pattern.empty()) {
    fail(errc::style_not_supported, "{} is not a style for converting text to {}.", number, name_of(type.id));
  }
  date_form form{date_order::unknown, number >= 100 || pattern[0] == 'Y' ? 4 : 2, is_hijri(number)};
  const bool is_separated = pattern.find_first_of("/.-") != std::string_view::npos;
  if (form.is_hijri) {
    form.order = date_order::dmy;
  } else if (is_separated && number < 126) {
    const char first = ascii_lower(pattern[0]);
    form.order = first == 'd' ? date_order::dmy : first == 'y' ? date_order::ymd : date_order::mdy;
  }
  return form;
}

}  // namespace sixty::values
