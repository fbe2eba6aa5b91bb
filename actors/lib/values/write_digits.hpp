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

inline char* write_decimal(decimal number, char* to) {
  *to = '-';
  to += number.units < 0 ? 1 : 0;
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

}  // namespace sixty::values
