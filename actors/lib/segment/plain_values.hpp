#pragma once

#include <optional>

#include "actors/lib/segment/leaf_type.hpp"

// Readers of one value's plain bytes, which have slack after them.
namespace sixty::parquet {

inline std::int64_t signed_in(std::string_view plain) {
  return plain.size() == 4 ? load<std::int32_t>(plain.data()) : load<std::int64_t>(plain.data());
}

inline std::uint64_t unsigned_in(std::string_view plain) {
  return plain.size() == 4 ? load<std::uint32_t>(plain.data()) : load<std::uint64_t>(plain.data());
}

/// Of 16 bytes.
inline int128 big_endian_at(const char* bytes) {
  const uint128 high = __builtin_bswap64(load<std::uint64_t>(bytes));
  return static_cast<int128>(high << 64 | __builtin_bswap64(load<std::uint64_t>(bytes, 1)));
}

/// Nothing if it has more than 16 bytes.
inline std::optional<int128> big_endian_in(std::string_view plain) {
  if (plain.size() > sizeof(int128)) return std::nullopt;
  return plain.empty() ? 0 : big_endian_at(plain.data()) >> 8 * (sizeof(int128) - plain.size());
}

struct instant {
  static constexpr std::int64_t nanoseconds_per_day = 86'400'000'000'000;

  /// From 1970.
  std::int64_t days = 0;
  std::int64_t nanoseconds = 0;

  template <std::int64_t UnitsPerDay>
  static instant after(std::int64_t units) {
    const std::int64_t borrowed = units % UnitsPerDay < 0 ? 1 : 0;
    return {units / UnitsPerDay - borrowed,
            (units % UnitsPerDay + borrowed * UnitsPerDay) * (nanoseconds_per_day / UnitsPerDay)};
  }
};

inline instant int96_in(std::string_view plain) {
  constexpr std::int64_t julian_day_of_1970 = 2'440'588;
  constexpr std::int64_t per_day = instant::nanoseconds_per_day;
  instant found = instant::after<per_day>(load<std::int64_t>(plain.data()));
  found.days += load<std::int32_t>(plain.data(), 2) - julian_day_of_1970;
  // Spark counts microseconds from Julian day 0 in 64 bits, so its latest years wrap around to before its
  // earliest.
  constexpr int128 wrap = (int128{1} << 64) * 1000;
  const int128 nanoseconds = int128{found.days} * per_day + found.nanoseconds;
  if (nanoseconds >= -wrap / 2 || nanoseconds < -wrap / 2 - int128{julian_day_of_1970} * per_day)
    return found;
  return {static_cast<std::int64_t>((nanoseconds + wrap) / per_day),
          static_cast<std::int64_t>((nanoseconds + wrap) % per_day)};
}

/// Of a date, a time or either kind of timestamp.
inline instant instant_in(std::string_view plain, const leaf_type& type) {
  if (type.meaning == leaf_type::kind::date) return {signed_in(plain)};
  if (type.meaning == leaf_type::kind::int96) return int96_in(plain);
  if (type.scale == 3) return instant::after<86'400'000>(signed_in(plain));
  if (type.scale == 6) return instant::after<86'400'000'000>(signed_in(plain));
  return instant::after<instant::nanoseconds_per_day>(signed_in(plain));
}

}  // namespace sixty::parquet
