#include "actors/lib/values/cast_moment.hpp"

#include <algorithm>
#include <string>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/hijri.hpp"
#include "actors/lib/values/moment_parts.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::values {
namespace {

/// yyyy-mm-dd, with every digit.
bool is_iso_date(const moment_parts& parts) {
  return parts.count == 3 && parts.date.size() == 10 && parts.date[4] == '-' && parts.date[7] == '-';
}

/// The order's letters for the three numbers, or nothing if the form does not take them.
std::string letters_for(const moment_parts& parts, const sql_type& type, date_form form) {
  const bool is_iso_read = parts.is_joined || !type.counts_days() || form.order == date_order::unknown;
  if (is_iso_date(parts) && is_iso_read) return "ymd";
  std::string letters(date_order_names.at(static_cast<std::size_t>(form.order)));
  const auto year = static_cast<std::size_t>(std::ranges::find(parts.numbers, 4, &written_number::digits) -
                                             parts.numbers.begin());
  if (letters.empty() || year == parts.numbers.size()) return letters;
  // For datetime, four digits are the year wherever they stand, and the month and day keep their order.
  if (type.counts_days()) return letters.erase(letters.find('y'), 1).insert(year, "y");
  return year == 0 && form.year_digits == 0 ? "ymd" : letters;
}

std::optional<civil_date> separated_date(const moment_parts& parts, const sql_type& type, date_form form) {
  const std::string letters = letters_for(parts, type, form);
  const auto separators = std::ranges::count_if(parts.date, [](char c) { return !is_digit(c) && c != ' '; });
  if (letters.empty() || separators != 2 || parts.date.find(',') != std::string_view::npos)
    return std::nullopt;
  const auto part = [&](char letter) { return parts.numbers.at(letters.find(letter)); };
  const int year_digits = std::max(part('y').digits, 2);
  const bool is_exempt = is_iso_date(parts) && (parts.is_joined || !type.counts_days());
  if (form.year_digits != 0 && form.year_digits != year_digits && !is_exempt) return std::nullopt;
  if (year_digits == 3 || year_digits > 4 || part('m').digits > 2 || part('d').digits > 2)
    return std::nullopt;
  return civil_date{part('y').as_year(), part('m').amount, part('d').amount};
}

std::optional<civil_date> named_date(const moment_parts& parts) {
  const auto [first, second, third] = parts.numbers;
  if (first.digits == 4 && second.digits <= 2) {
    return civil_date{first.amount, parts.named_month, parts.count == 2 ? second.amount : 1};
  }
  if (parts.count != 2 || first.digits > 2 || second.digits == 3) return std::nullopt;
  return civil_date{second.as_year(), parts.named_month, first.amount};
}

std::optional<civil_date> unseparated_date(written_number number) {
  if (number.digits == 4) return civil_date{number.amount, 1, 1};
  if (number.digits != 6 && number.digits != 8) return std::nullopt;
  const written_number year{number.amount / 10000, number.digits - 4};
  return civil_date{year.as_year(), number.amount / 100 % 100, number.amount % 100};
}

/// It may be a day that the calendar lacks.
std::optional<civil_date> date_of(const moment_parts& parts, const sql_type& type, date_form form) {
  if (!parts.has_date()) return civil_date{};
  if (parts.named_month != 0) return named_date(parts);
  if (parts.count == 3) return separated_date(parts, type, form);
  return parts.count == 1 ? unseparated_date(parts.numbers[0]) : std::nullopt;
}

bool takes_time_and_zone(const moment_parts& parts, const sql_type& type) {
  if (parts.is_informal || (parts.is_joined && !(parts.has_seconds && is_iso_date(parts)))) return false;
  const bool follows_iso = is_iso_date(parts) && (parts.is_joined || !parts.has_time);
  if (type.counts_days()) {
    return parts.fraction_digits <= 3 && (parts.zone.empty() || (parts.zone == "Z" && follows_iso));
  }
  // A zone straight after a date is XML's form, which has no blank.
  return parts.zone.empty() || parts.has_time || !parts.has_date() ||
         (follows_iso && !parts.zone.starts_with(' '));
}

/// The reader knows only English names, so it is given the one with the same number.
std::string with_english_month(std::string_view text) {
  std::string english(text);
  for (int month = 1; month <= 12; ++month) {
    english = replace_all(english, hijri_month_name(month), month_name(month));
  }
  return english;
}

}  // namespace

text_fault cast_moment(std::string_view text, const sql_type& type, date_form form, value& out) {
  const std::string translated = form.is_hijri ? with_english_month(text) : "";
  const auto parts = split_moment(trim(form.is_hijri ? translated : text, " "));
  if (!parts || !takes_time_and_zone(*parts, type)) return text_fault::malformed;
  if (form.order == date_order::ydm && !type.counts_days() && parts->count == 3 &&
      parts->numbers[0].digits != 4) {
    return text_fault::ambiguous_date;
  }
  auto date = date_of(*parts, type, form);
  if (!date) return text_fault::malformed;
  if (form.is_hijri && parts->has_date()) date = from_hijri(*date);
  if (!date || !is_valid(*date) || !parts->is_time_possible) {
    return type.counts_days() ? text_fault::out_of_range : text_fault::malformed;
  }
  moment when{days_to_ticks(to_days(*date)) + parts->time_of_day, parts->offset_minutes};
  // A date or a time alone has no next day to round up to.
  const bool may_carry = !is_one_of(type.id, type_id::time, type_id::date) && date->year < 9999;
  if (parts->rounds_up && (may_carry || parts->time_of_day + 1 < ticks_per_day)) ++when.ticks;
  const auto stored = from_moment(when, type);
  out.null = false;
  out.exact = stored.value_or(0);
  return stored ? text_fault::none : text_fault::out_of_range;
}

}  // namespace sixty::values
