#include "actors/lib/exec/hash_index.hpp"

#include <algorithm>
#include <bit>

#include "actors/lib/exec/huge_pages.hpp"

namespace sixty::exec {

std::size_t hash_index::slots_for(std::size_t keys) {
  // Collisions cost more than size does, until the table outgrows the nearer caches.
  constexpr std::size_t most_sparse_slots = 32768;
  return std::bit_ceil(std::max(2 * keys, std::clamp<std::size_t>(4 * keys, 16, most_sparse_slots)));
}

void hash_index::reset(std::size_t keys) {
  refill_table<std::uint64_t>(slots_, slots_for(keys), 0);
  mask_ = slots_.size() - 1;
  id_bits_ = std::countr_zero(slots_.size());
}

void hash_index::add_new(const std::uint64_t* keys, std::size_t count, std::uint32_t first_id) {
  per_row<std::uint32_t> ids;
  per_row<std::uint32_t> places;
  std::uint64_t* __restrict slots = slots_.data();
  for (std::size_t first = 0; first < count; first += vectors::chunk_rows) {
    const std::size_t rows = std::min(vectors::chunk_rows, count - first);
    locate(keys + first, rows, ids.data(), places.data());
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint32_t place = places[row];
      while (slots[place] != 0) place = (place + 1) & mask_;
      slots[place] = keys[first + row] << id_bits_ | (first_id + first + row + 1);
    }
  }
}

void hash_index::locate(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids,
                        std::uint32_t* places) const {
  const std::uint64_t* slots = slots_.data();
  const std::uint64_t id_bits = id_bits_;
  const std::uint32_t mask = mask_;
  // In 32 bits, which vectors can multiply.
  vectors::vectorized([=, shift = 32U - id_bits_] {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t high = static_cast<std::uint32_t>(keys[row] >> 32) * 0xC2B2AE35;
      const std::uint32_t mixed = (static_cast<std::uint32_t>(keys[row]) ^ high ^ high >> 15) * 0x9E3779B1;
      places[row] = (mixed ^ mixed >> 16) * 0x85EBCA6B >> shift;
    }
  });
  per_row<std::uint64_t> first_slots;
  look_up(slots, places, rows, first_slots.data());
  per_row<std::uint8_t> goes_on;
  vectors::vectorized([=, read = first_slots.data(), is_open = goes_on.data()] {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint64_t rest = read[row] ^ keys[row] << id_bits;
      ids[row] = static_cast<std::uint32_t>(rest >> id_bits == 0 ? rest : 0) - 1;
    }
    // The low half of a slot in use holds its id, and so is never 0.
    for (std::size_t row = 0; row < rows; ++row) {
      is_open[row] = (ids[row] == no_id) & (static_cast<std::uint32_t>(read[row]) != 0);
    }
  });
  per_row<std::uint32_t> open;
  for (std::size_t count = vectors::rows_where(goes_on.data(), rows, open.data()).size(); count > 0;) {
    // Reading and compacting are apart, so that no load has to wait for a store whose place is still unknown.
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t row = open[i];
      places[row] = (places[row] + 1) & mask;
      const std::uint64_t slot = slots[places[row]];
      const std::uint64_t rest = slot ^ keys[row] << id_bits;
      const std::uint32_t differs = rest > mask;
      ids[row] = (static_cast<std::uint32_t>(rest) - 1) | -differs;
      goes_on[i] = differs & (slot != 0);
    }
    const std::size_t tried = std::exchange(count, 0);
    for (std::size_t i = 0; i < tried; ++i) {
      open[count] = open[i];
      count += goes_on[i];
    }
  }
}

}  // namespace sixty::exec
