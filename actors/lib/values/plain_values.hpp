#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "messages/base/bytes.hpp"

// Readers for the plainest spellings, eight characters at a time. They read past the field into the
// slack. One that returns false has only declined: read_field or read_cast then decides.
namespace sixty::values {

inline constexpr std::uint64_t each_byte = 0x0101010101010101ULL;

/// Whether every byte is from 0 to 9.
inline bool are_digit_values(std::uint64_t bytes) {
  return (((bytes + 0x76 * each_byte) | bytes) & 0x80 * each_byte) == 0;
}

/// The number that eight digit values spell, the most significant in the lowest byte.
inline std::uint64_t combine_digit_values(std::uint64_t digits) {
  digits = (digits * 2561 >> 8) & 0x00FF00FF00FF00FFULL;
  digits = (digits * 6553601 >> 16) & 0x0000FFFF0000FFFFULL;
  return digits * 42949672960001ULL >> 32;
}

/// The values of 1 to 8 characters, with zeros before them.
inline std::uint64_t load_digit_values(const char* text, std::size_t count) {
  return (load<std::uint64_t>(text) ^ '0' * each_byte) << (64 - 8 * count);
}

/// 1 to 18 digits.
inline bool read_digits(const char* text, std::size_t count, std::uint64_t& number) {
  if (count - 1 < 8) [[likely]] {
    const std::uint64_t digits = load_digit_values(text, count);
    number = combine_digit_values(digits);
    return are_digit_values(digits);
  }
  if (count - 1 >= 18) return false;
  number = 0;
  for (std::size_t part = (count - 1) % 8 + 1; count > 0; text += part, count -= part, part = 8) {
    const std::uint64_t digits = load_digit_values(text, part);
    if (!are_digit_values(digits)) return false;
    number = number * 100'000'000 + combine_digit_values(digits);
  }
  return true;
}

inline bool read_plain_integer(std::string_view text, std::int64_t& number) {
  const std::size_t sign = *text.data() == '-' ? 1 : 0;
  std::uint64_t size = 0;
  const bool read = read_digits(text.data() + sign, text.size() - sign, size);
  number = static_cast<std::int64_t>(sign != 0 ? 0 - size : size);
  return read;
}

/// A number of up to 18 digits at `scale`, which is not 0, that needs no rounding.
inline bool read_plain_decimal(std::string_view text, std::size_t scale, char mark, std::int64_t& units) {
  const std::size_t sign = *text.data() == '-' ? 1 : 0;
  const char* digits = text.data() + sign;
  const std::size_t size = text.size() - sign;
  std::uint64_t whole = 0;
  if (size <= 8 && size > scale && digits[size - scale - 1] == mark) [[likely]] {
    // All places are written: the whole digits move up by one, over the mark.
    const std::uint64_t values = load_digit_values(digits, size);
    const std::uint64_t fraction_bytes = ~0ULL << (64 - 8 * scale);
    const std::uint64_t joined = (values & fraction_bytes) | (values << 8 & ~fraction_bytes);
    if (!are_digit_values(joined)) return false;
    whole = combine_digit_values(joined);
  } else {
    if (size - 1 >= 19) return false;
    std::size_t whole_size = 0;
    while (whole_size < size && digits[whole_size] != mark) ++whole_size;
    const std::size_t places = whole_size < size ? size - whole_size - 1 : 0;
    std::uint64_t fraction = 0;
    if (places > scale || whole_size + scale > 18 || !read_digits(digits, whole_size, whole)) return false;
    if (places > 0 && !read_digits(digits + whole_size + 1, places, fraction)) return false;
    whole = whole * static_cast<std::uint64_t>(powers_of_ten[scale]) +
            fraction * static_cast<std::uint64_t>(powers_of_ten[scale - places]);
  }
  units = static_cast<std::int64_t>(sign != 0 ? 0 - whole : whole);
  return true;
}

template <class Float>
bool read_plain_float(std::string_view text, Float& number) {
  const auto [end, fault] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

/// Reads "dd?dd?dd", where each ? is `separator`.
inline bool read_three_pairs(const char* text, char separator, int& first, int& second, int& third) {
  constexpr std::uint64_t separator_bytes = 0x0000010000010000ULL;
  const std::uint64_t values =
      load<std::uint64_t>(text) ^ ('0' * each_byte ^ (separator ^ '0') * separator_bytes);
  const std::uint64_t pairs = values * 10 + (values >> 8);
  first = static_cast<std::uint8_t>(pairs);
  second = static_cast<std::uint8_t>(pairs >> 24);
  third = static_cast<std::uint8_t>(pairs >> 48);
  return are_digit_values(values) && (values & 0xFF * separator_bytes) == 0;
}

inline constexpr auto year_starts = [] {
  std::array<std::int32_t, 10'001> starts{};
  for (int year = 1; year <= 10'000; ++year) starts[year] = to_days({year, 1, 1});
  return starts;
}();

/// The days before each month and before the next year, in a common year and in a leap year.
inline constexpr auto month_starts = [] {
  std::array<std::array<std::int16_t, 13>, 2> starts{};
  for (const int year : {2023, 2024}) {
    for (int month = 0; month <= 12; ++month) {
      starts[year - 2023][month] =
          static_cast<std::int16_t>(to_days({year + month / 12, month % 12 + 1, 1}) - year_starts[year]);
    }
  }
  return starts;
}();

/// The ten characters yyyy-mm-dd.
[[gnu::always_inline]] inline bool read_iso_date(const char* text, std::int32_t& days) {
  civil_date date;
  const auto tens = static_cast<unsigned>(text[0] - '0');
  const auto ones = static_cast<unsigned>(text[1] - '0');
  if (!read_three_pairs(text + 2, '-', date.year, date.month, date.day) || tens > 9 || ones > 9) return false;
  date.year += static_cast<int>(tens * 1000 + ones * 100);
  // Dates come in any order, so a branch on the month would often be mispredicted.
  const auto year = static_cast<std::size_t>(date.year);
  if (static_cast<unsigned>(date.month - 1) >= 12 || year == 0) return false;
  const bool is_leap = year_starts[year + 1] - year_starts[year] == 366;
  const std::int16_t* month = &month_starts[is_leap ? 1 : 0][date.month - 1];
  days = year_starts[year] + month[0] + date.day - 1;
  return static_cast<unsigned>(date.day - 1) < static_cast<unsigned>(month[1] - month[0]);
}

/// yyyy-mm-dd hh:mm:ss, with T or a blank between, and up to 7 places.
inline bool read_iso_moment(std::string_view text, std::int64_t& ticks) {
  std::int32_t days = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (text.size() < 19 || text.size() > 27 || (text[10] != ' ' && text[10] != 'T')) return false;
  if (!read_iso_date(text.data(), days) || !read_three_pairs(text.data() + 11, ':', hour, minute, second)) {
    return false;
  }
  std::uint64_t fraction = 0;
  if (text.size() > 19) {
    if (text[19] != '.' || !read_digits(text.data() + 20, text.size() - 20, fraction)) return false;
    fraction *= static_cast<std::uint64_t>(powers_of_ten[27 - text.size()]);
  }
  ticks = days_to_ticks(days) + ((hour * 60 + minute) * 60 + second) * ticks_per_second +
          static_cast<std::int64_t>(fraction);
  return hour < 24 && minute < 60 && second < 60;
}

}  // namespace sixty::values
