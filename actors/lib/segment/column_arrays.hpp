#pragma once

#include "actors/lib/segment/column_decoder.hpp"
#include "actors/lib/segment/decoders.hpp"
#include "actors/lib/vectors/vectorized.hpp"

// Steps in decoding a column chunk straight into the arrays that a scan reads.
namespace sixty::parquet {

using number_piece = std::span<const std::uint32_t>;

template <class T>
void put_offset(number_piece numbers, T offset, T* to) {
  vectors::vectorized([=] {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::uint64_t sum = numbers[i] + static_cast<std::uint64_t>(offset);
      to[i] = static_cast<T>(sum);
    }
  });
}

template <class T>
void look_up(number_piece codes, const T* entries, T* to) {
  const std::size_t count = codes.size();
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) to[i] = entries[codes[i]];
}

/// Gives each of the next rows a byte that is 1 for NULL, from levels of one bit, and counts those.
inline std::size_t read_nulls(hybrid_decoder& levels, std::size_t rows, std::uint8_t* nulls) {
  std::size_t total = 0;
  levels.read(rows, [&](number_piece defined, std::size_t place) {
    total += vectors::vectorized([defined, to = nulls + place] {
      std::uint32_t count = 0;
      for (std::size_t i = 0; i < defined.size(); ++i) {
        const std::uint32_t is_null = defined[i] == 0 ? 1 : 0;
        to[i] = is_null;
        count += is_null;
      }
      return count;
    });
  });
  return total;
}

/// Arrays of these sizes, each aligned and with slack.
template <class... Sizes>
std::array<char*, sizeof...(Sizes)> allocate_arrays(const column_allocator& allocate, Sizes... sizes) {
  const auto padded = [](std::size_t size) {
    return (size + column_alignment - 1) & ~(column_alignment - 1);
  };
  char* next = allocate((padded(sizes) + ... + byte_buffer::slack));
  return {std::exchange(next, next + padded(sizes))...};
}

/// The values that are present are decoded into the end of the array. This moves them to their rows.
template <class T>
void spread_values(T* values, const std::uint8_t* nulls, std::size_t rows, std::size_t present, T for_null) {
  if (present == rows) return;
  const T* next = values + (rows - present);
  for (std::size_t row = 0; row < rows; ++row) {
    // Masks, since a branch on NULLs would be mispredicted.
    const std::uint8_t is_null = nulls[row];
    const T mask = static_cast<T>(-static_cast<T>(is_null));
    values[row] = static_cast<T>((*next & ~mask) | (for_null & mask));
    next += 1 - is_null;
  }
}

}  // namespace sixty::parquet
