#include "actors/lib/values/styles.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/hijri.hpp"
#include "actors/lib/values/to_text.hpp"
#include "actors/lib/values/write_digits.hpp"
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

bool is_hijri_style(int style) { return style >= 130; }

/// Empty if there is no such style. Those up to 21 have twins from 100, which always show the century.
std::string_view pattern_of(int style) {
  const auto found = date_styles.find(style >= 100 && style <= 121 ? style - 100 : style);
  return found == date_styles.end() ? "" : found->second;
}

char* write_text(std::string_view text, char* to) { return to + text.copy(to, text.size()); }

char* write_after_blank(std::uint64_t number, char* to) {
  char* const end = write_two_digits(number, to);
  if (number < 10) *to = ' ';
  return end;
}

char* spell_date(char code, civil_date date, int style, char* to) {
  switch (code) {
    case 'Y': return write_two_digits(date.year % 100, write_two_digits(date.year / 100, to));
    case 'y': return style >= 100 ? spell_date('Y', date, style, to) : write_two_digits(date.year % 100, to);
    case 'm': return write_two_digits(date.month, to);
    case 'd': return write_two_digits(date.day, to);
    case 'e': return write_after_blank(date.day, to);
    case 'b':
      return write_text(
          is_hijri_style(style) ? hijri_month_name(date.month) : month_name(date.month).substr(0, 3), to);
    default: *to = code; return to + 1;
  }
}

char* spell_time(char code, moment when, std::uint32_t seconds, const sql_type& type, char* to) {
  switch (code) {
    case 'H': return write_two_digits(seconds / 3600, to);
    case 'I': return write_after_blank((seconds / 3600 + 11) % 12 + 1, to);
    case 'n': return write_two_digits(seconds / 60 % 60, to);
    case 's': return write_two_digits(seconds % 60, to);
    case 'p': return write_text(seconds < 12 * 3600 ? "AM" : "PM", to);
    case 'f':
    case 'c': {
      const int scale = type.counts_days() ? 3 : type.scale;
      if (scale == 0) return to;
      *to = code == 'c' && type.counts_days() ? ':' : '.';
      return write_number(fraction_of(when, scale), scale, to + 1);
    }
    default: *to = code; return to + 1;
  }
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
  const bool is_general = style < 1 || (style > 3 && style != 126);
  const int digits = is_general ? 6 : style == 1 ? 7 : style == 3 ? 16 : 15;
  std::array<char, 32> spelled{};
  std::string text(
      spelled.data(),
      std::to_chars(spelled.begin(), spelled.end(), number,
                    is_general ? std::chars_format::general : std::chars_format::scientific, digits)
          .ptr);
  if (const auto e = text.find('e'); e != std::string::npos && text.size() - e == 4) text.insert(e + 2, "0");
  return text;
}

}  // namespace

moment_style::moment_style(const sql_type& type, style_number style)
    : type_(type), style_(style.value_or(type.counts_days() ? 0 : 121)) {
  const std::string_view pattern = pattern_of(style_);
  if (pattern.empty() || (type.id == type_id::date && style_ % 100 == 14)) {
    fail(errc::bad_style, "{} is not a style for converting {} to text.", style_, name_of(type.id));
  }
  if (type.id != type_id::time) date_pattern_ = pattern.substr(0, pattern.find('^'));
  if (type.id != type_id::date) time_pattern_ = pattern.substr(pattern.find('^') + 1);
  if (date_pattern_.empty() && time_pattern_.empty()) {
    fail(errc::bad_number, "Style {} shows no part of a {}.", style_, name_of(type.id));
  }
  shows_offset_ = type.id == type_id::datetimeoffset && !time_pattern_.empty();
}

bool moment_style::is_hijri() const { return is_hijri_style(style_); }

bool moment_style::shows_only_day(std::size_t length) const {
  // In one style, all dates are equally long.
  std::array<char, most_size> text{};
  char* to = text.data();
  for (const char code : date_pattern_) to = spell_date(code, {}, style_, to);
  return time_pattern_.empty() || (!is_hijri() && std::cmp_less_equal(length, to - text.data()));
}

char* moment_style::write(int128 stored, char* to) const {
  const moment when = style_ == 127 ? moment{utc_ticks(stored, type_)} : to_moment(stored, type_);
  const auto date = is_hijri() ? to_hijri(when) : when.date();
  if (!date) fail(errc::before_hijri_calendar, "The Hijri calendar starts on 0622-07-18.");
  const bool is_iso = style_ == 126 || style_ == 127;
  char* const start = to;
  for (const char code : date_pattern_) to = spell_date(code, *date, style_, to);
  if (!date_pattern_.empty() && !time_pattern_.empty()) *to++ = is_iso ? 'T' : ' ';
  const auto seconds = static_cast<std::uint32_t>(when.time_of_day() / ticks_per_second);
  for (const char code : time_pattern_) {
    if (!is_iso || code != 'f' || when.ticks % ticks_per_second != 0)
      to = spell_time(code, when, seconds, type_, to);
  }
  if (type_.id == type_id::time && *start == ' ') to = std::copy(start + 1, to, start);
  if (!shows_offset_) return to;
  return write_text(style_ == 127 ? "Z" : (style_ == 126 ? "" : " ") + format_offset(when.offset_minutes),
                    to);
}

std::string styled_text(const value& given, const sql_type& type, style_number style) {
  if (type.is_temporal()) {
    std::array<char, moment_style::most_size> text{};
    return {text.data(), moment_style(type, style).write(given.exact, text.data())};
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
  date_form form{date_order::unknown, number >= 100 || pattern[0] == 'Y' ? 4 : 2, is_hijri_style(number)};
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
