#pragma once

#include <array>
#include <cstdint>

#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"

// A table of keys numbers them from 0, in the order in which they first came.
namespace sixty::exec {

/// What a search gives for a key that the table lacks.
inline constexpr std::uint32_t no_id = ~std::uint32_t{0};
/// A table has to be spilled before it passes this.
inline constexpr std::size_t most_ids = std::size_t{1} << 29;

/// An element for each row of a chunk, and slack. Leave it uninitialised, so that unused pages cost nothing.
template <class T>
using per_row = std::array<T, vectors::chunk_rows + byte_buffer::slack>;

/// The rows whose id is `wanted`.
inline vectors::row_list rows_with_id(const std::uint32_t* ids, std::size_t rows, std::uint32_t wanted,
                                      per_row<std::uint32_t>& found) {
  const std::uint32_t count = vectors::vectorized([=] {
    std::uint32_t equal = 0;
    for (std::size_t row = 0; row < rows; ++row) equal += ids[row] == wanted;
    return equal;
  });
  if (count == 0) return {};
  per_row<std::uint8_t> mask;
  vectors::vectorized([=, is_wanted = mask.data()] {
    for (std::size_t row = 0; row < rows; ++row) is_wanted[row] = ids[row] == wanted;
  });
  return vectors::rows_where(mask.data(), rows, found.data());
}

/// The rows whose id is not `no_id`.
inline vectors::row_list rows_found(const std::uint32_t* ids, std::size_t rows,
                                    per_row<std::uint32_t>& found) {
  per_row<std::uint8_t> mask;
  const std::uint8_t has_all = vectors::vectorized([=, is_found = mask.data()] {
    std::uint8_t all = 1;
    for (std::size_t row = 0; row < rows; ++row) {
      is_found[row] = ids[row] != no_id;
      all &= is_found[row];
    }
    return all;
  });
  return has_all != 0 ? vectors::first_rows(rows) : vectors::rows_where(mask.data(), rows, found.data());
}

/// `into[i] = table[places[i]]`. No load waits for another, so their cache misses overlap.
template <class T, class Place>
void look_up(const T* table, const Place* places, std::size_t count, T* __restrict into) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) into[i] = table[places[i]];
}

}  // namespace sixty::exec
