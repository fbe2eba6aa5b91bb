#include "actors/lib/values/read_moment.hpp"

#include "actors/lib/values/moment_parts.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::values {
namespace {

text_fault order_numbers(const moment_parts& parts, date_order order, civil_date& date) {
  const auto [first, second, third] = parts.numbers;
  if (is_one_of(order, date_order::ydm, date_order::myd, date_order::dym) &&
      (order == date_order::ydm || first.digits != 4)) {
    const std::string_view letters = date_order_names.at(static_cast<std::size_t>(order));
    const auto part = [&](char letter) { return parts.numbers.at(letters.find(letter)); };
    date = {part('y').as_year(), part('m').amount, part('d').amount};
    return part('y').digits == 3 ? text_fault::malformed : text_fault::none;
  }
  if (first.digits == 3 || second.digits > 2 || third.digits == 3) return text_fault::malformed;
  if (first.digits == 4 || (order == date_order::ymd && third.digits <= 2)) {
    date = {first.as_year(), second.amount, third.amount};
    return text_fault::none;
  }
  if (order == date_order::ymd) return text_fault::malformed;
  const civil_date month_first{third.as_year(), first.amount, second.amount};
  const civil_date day_first{third.as_year(), second.amount, first.amount};
  if (order != date_order::unknown) {
    date = order == date_order::mdy ? month_first : day_first;
    return text_fault::none;
  }
  const bool both = is_valid(month_first) && is_valid(day_first) && first.amount != second.amount;
  if (both || third.digits <= 2) return text_fault::ambiguous_date;
  date = is_valid(month_first) ? month_first : day_first;
  return text_fault::none;
}

text_fault read_date(const moment_parts& parts, date_order order, civil_date& date) {
  const auto [first, second, third] = parts.numbers;
  if (parts.count == 3) return order_numbers(parts, order, date);
  if (parts.named_month != 0 && parts.count == 2) {
    const bool year_first = first.digits == 4 || (order == date_order::ymd && second.digits < 4);
    date = {(year_first ? first : second).as_year(), parts.named_month, (year_first ? second : first).amount};
  } else if (parts.named_month == 0 && parts.count == 1 && first.digits == 8) {
    date = {first.amount / 10000, first.amount / 100 % 100, first.amount % 100};
  } else {
    return text_fault::malformed;
  }
  return text_fault::none;
}

}  // namespace

text_fault read_moment(std::string_view text, date_order order, written_moment& out) {
  out = {};
  const auto parts = split_moment(text);
  if (!parts || !parts->is_time_possible) return text_fault::malformed;
  civil_date date;
  if (parts->has_date() || !parts->has_time) {
    if (const auto fault = read_date(*parts, order, date); fault != text_fault::none) return fault;
    if (!is_valid(date)) return text_fault::malformed;
  }
  const std::int64_t ticks = days_to_ticks(to_days(date)) + parts->time_of_day + (parts->rounds_up ? 1 : 0);
  out = {{ticks, parts->offset_minutes}, parts->has_date(), parts->rounds_up};
  return text_fault::none;
}

}  // namespace sixty::values
