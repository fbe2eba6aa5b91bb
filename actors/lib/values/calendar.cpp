#include "actors/lib/values/calendar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/write_digits.hpp"
#include "actors/lib/values/write_moment.hpp"
#include "messages/base/words.hpp"

namespace sixty::values {
namespace {

constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                       "May",       "June",     "July",     "August",
                                                       "September", "October",  "November", "December"};

constexpr std::int64_t end_of_time = days_to_ticks(to_days({9999, 12, 31})) + ticks_per_day;
// A datetimeoffset is its UTC ticks followed by four decimal digits that hold the offset.
constexpr int offset_digits = 10'000;
constexpr int offset_bias = 5'000;

std::int64_t fraction_unit(int scale) { return static_cast<std::int64_t>(powers_of_ten[7 - scale]); }
std::int64_t round_to(std::int64_t ticks, std::int64_t unit) {
  const auto by = [=](std::int64_t known) { return (ticks + known / 2) / known * known; };
  // Dividing by a constant is several times as fast.
  return unit == 1                  ? ticks
         : unit == 10'000           ? by(10'000)
         : unit == ticks_per_second ? by(ticks_per_second)
                                    : by(unit);
}

/// It divides in two halves, since dividing 128 bits takes a call.
std::int64_t without_offset_digits(int128 stored) {
  const auto high = static_cast<std::uint64_t>(stored >> 32);
  const std::uint64_t low = (high % offset_digits) << 32 | static_cast<std::uint32_t>(stored);
  return static_cast<std::int64_t>(((high / offset_digits) << 32) + low / offset_digits);
}

/// datetime counts in 1/300 s. It is stored as the nearest tick, so that it compares with datetime2.
std::int64_t round_to_datetime(std::int64_t ticks) {
  const std::int64_t fraction = ticks % ticks_per_second;
  const std::int64_t three_hundredths = (fraction * 3 + 50'000) / 100'000;
  return ticks - fraction + (three_hundredths * 100'000 + 1) / 3;
}

std::optional<int128> within(std::int64_t ticks, civil_date first, civil_date last) {
  if (ticks < days_to_ticks(to_days(first)) || ticks >= days_to_ticks(to_days(last) + 1)) return std::nullopt;
  return ticks;
}

char* write_time(moment when, int scale, char* to) {
  const auto seconds = static_cast<std::uint32_t>(when.time_of_day() / ticks_per_second);
  write_two_digits(seconds / 3600, to);
  write_two_digits(seconds / 60 % 60, to + 3);
  write_two_digits(seconds % 60, to + 6);
  to[2] = to[5] = ':';
  if (scale == 0) return to + 8;
  to[8] = '.';
  return write_number(fraction_of(when, scale), scale, to + 9);
}

}  // namespace

civil_date moment::date() const { return date_of_day(static_cast<std::uint32_t>(ticks / ticks_per_day)); }

moment to_moment(int128 stored, const sql_type& type) {
  if (type.id != type_id::datetimeoffset) return {utc_ticks(stored, type)};
  const std::int64_t utc = without_offset_digits(stored);
  const int offset = static_cast<int>(stored - int128{utc} * offset_digits) - offset_bias;
  return {utc + offset * ticks_per_minute, offset};
}

std::int64_t utc_ticks(int128 stored, const sql_type& type) {
  switch (type.id) {
    case type_id::date: return days_to_ticks(static_cast<std::int32_t>(stored));
    case type_id::time: return base_date_ticks + static_cast<std::int64_t>(stored);
    case type_id::datetimeoffset: return without_offset_digits(stored);
    default: return static_cast<std::int64_t>(stored);
  }
}

std::optional<int128> from_moment(moment when, const sql_type& type) {
  if (when.ticks < 0 || when.ticks >= end_of_time) return std::nullopt;
  const std::int64_t unit = fraction_unit(type.scale);
  switch (type.id) {
    case type_id::date: return when.ticks / ticks_per_day - days_before_1970;
    // The last instant of a day or of the calendar has nothing to round up to.
    case type_id::time: return std::min(round_to(when.time_of_day(), unit), ticks_per_day - unit);
    case type_id::datetime2: return std::min(round_to(when.ticks, unit), end_of_time - unit);
    case type_id::datetime: return within(round_to_datetime(when.ticks), {1753, 1, 1}, {9999, 12, 31});
    case type_id::smalldatetime:
      return within(round_to(round_to_datetime(when.ticks), ticks_per_minute), {1900, 1, 1}, {2079, 6, 6});
    default: {
      const std::int64_t local = std::min(round_to(when.ticks, unit), end_of_time - unit);
      const std::int64_t utc = local - when.offset_minutes * ticks_per_minute;
      if (utc < 0 || utc >= end_of_time) return std::nullopt;
      return int128{utc} * offset_digits + when.offset_minutes + offset_bias;
    }
  }
}

std::int64_t fraction_of(moment when, int scale) {
  const auto unit = static_cast<std::uint32_t>(fraction_unit(scale));
  return (static_cast<std::uint32_t>(when.ticks % ticks_per_second) + unit / 2) / unit;
}

std::string format_offset(int minutes) {
  std::string text = minutes < 0 ? "-00:00" : "+00:00";
  write_two_digits(std::abs(minutes) / 60, &text[1]);
  write_two_digits(std::abs(minutes) % 60, &text[4]);
  return text;
}

char* write_moment(moment when, const sql_type& type, char* to) {
  if (type.id == type_id::time) return write_time(when, type.scale, to);
  to = write_date(when.date(), to);
  if (type.id == type_id::date) return to;
  *to = ' ';
  to = write_time(when, type.scale, to + 1);
  if (type.id != type_id::datetimeoffset) return to;
  *to = ' ';
  return std::ranges::copy(format_offset(when.offset_minutes), to + 1).out;
}

std::string format_moment(moment when, const sql_type& type) {
  std::array<char, most_moment_size> text{};
  return {text.data(), write_moment(when, type, text.data())};
}

std::string_view month_name(int month) { return month_names.at(month - 1); }

std::string_view weekday_name(moment when) {
  constexpr std::array names{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
  return names.at(when.ticks / ticks_per_day % 7);
}

int month_number(std::string_view name) {
  for (std::size_t i = 0; i < month_names.size(); ++i) {
    if (name.size() >= 3 && same_word(name, month_names[i].substr(0, name.size()))) {
      return static_cast<int>(i) + 1;
    }
  }
  return 0;
}

std::int64_t ticks_now() {
  using ticks = std::chrono::duration<std::int64_t, std::ratio<1, ticks_per_second>>;
  return days_to_ticks(0) +
         std::chrono::floor<ticks>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace sixty::values
