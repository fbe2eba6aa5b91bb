#pragma once

#include <algorithm>
#include <array>

#include "actors/lib/values/decimal.hpp"

// Writers of numbers into a buffer. Each gives the end of what it wrote.
namespace sixty::values {

/// A sign, 39 digits and a point.
inline constexpr std::size_t most_decimal_size = 41;

/// For a number below 100.
inline char* write_two_digits(std::uint64_t number, char* to) {
  static constexpr auto pairs = [] {
    std::array<std::uint16_t, 100> all{};
    for (int i = 0; i < 100; ++i) all[i] = ('0' + i / 10) | ('0' + i % 10) << 8;
    return all;
  }();
  store(to, 0, pairs[number]);
  return to + 2;
}

/// The last `count` digits, with zeros where there are none. `number` keeps the others.
template <class Unsigned>
char* write_last_digits(Unsigned& number, int count, char* to) {
  int left = count;
  for (; left >= 2; left -= 2, number /= 100) write_two_digits(number % 100, to + left - 2);
  if (left == 1) {
    *to = static_cast<char>('0' + number % 10);
    number /= 10;
  }
  return to + count;
}

/// With zeros before it, if it has fewer digits than `least`.
inline char* write_number(std::uint64_t number, int least, char* to) {
  const int estimate = static_cast<int>(std::bit_width(number)) * 1233 >> 12;
  const int digits = estimate + (number >= static_cast<std::uint64_t>(powers_of_ten[estimate]) ? 1 : 0);
  return write_last_digits(number, std::max(digits, least), to);
}

/// The digits of a number below 10^8, with zeros before them, as the values 0 to 9 in the order of writing.
inline std::uint64_t eight_digits(std::uint32_t number) {
  const std::uint64_t fours = number / 10'000 | std::uint64_t{number % 10'000} << 32;
  const std::uint64_t hundreds = fours * 10'486 >> 20 & 0x0000'007F'0000'007F;
  const std::uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = pairs * 103 >> 10 & 0x000F'000F'000F'000F;
  return tens | (pairs - 10 * tens) << 8;
}

/// For a size below 10^8 and a scale below 8. It may write up to 8 bytes past its end.
inline char* write_short_decimal(std::uint32_t size, int scale, char* to) {
  const std::uint64_t digits = eight_digits(size);
  const std::uint64_t characters = digits | 0x3030'3030'3030'3030;
  const int skipped = std::min(std::countr_zero(digits) / 8, 7 - scale);
  store(to, 0, characters >> 8 * skipped);
  to += 8 - scale - skipped;
  if (scale == 0) return to;
  *to = '.';
  store(to + 1, 0, characters >> 8 * (8 - scale));
  return to + 1 + scale;
}

/// Without its sign.
inline char* write_long_decimal(decimal number, char* to) {
  const auto write = [&](auto size, int digits) {
    const int whole = std::max(digits - number.scale, 1);
    char* const end = number.scale == 0 ? to + whole : write_last_digits(size, number.scale, to + whole + 1);
    if (number.scale > 0) to[whole] = '.';
    write_last_digits(size, whole, to);
    return end;
  };
  const uint128 size = number.units < 0 ? 0 - static_cast<uint128>(number.units) : number.units;
  const auto low = static_cast<std::uint64_t>(size);
  const auto high = static_cast<std::uint64_t>(size >> 64);
  const int estimate =
      static_cast<int>(high == 0 ? std::bit_width(low) : 64 + std::bit_width(high)) * 1233 >> 12;
  const int digits = estimate + (size >= static_cast<uint128>(powers_of_ten[estimate]) ? 1 : 0);
  return high == 0 ? write(low, digits) : write(size, digits);
}

/// Needs room for `most_decimal_size`, however short the number is.
[[gnu::always_inline]] inline char* write_decimal(decimal number, char* to) {
  constexpr std::int64_t eight_nines = 99'999'999;
  *to = '-';
  to += number.units < 0 ? 1 : 0;
  if (number.units < -eight_nines || number.units > eight_nines || number.scale > 7) {
    return write_long_decimal(number, to);
  }
  return write_short_decimal(std::abs(static_cast<std::int32_t>(number.units)), number.scale, to);
}

}  // namespace sixty::values
