#include "actors/lib/exec/hash_index.hpp"

#include <algorithm>
#include <bit>

namespace sixty::exec {

std::size_t hash_index::slots_for(std::size_t keys) {
  // Collisions cost more than size does, until the table outgrows the nearer caches.
  constexpr std::size_t most_sparse_slots = 32768;
  return std::bit_ceil(std::max(2 * keys, std::clamp<std::size_t>(4 * keys, 16, most_sparse_slots)));
}

void hash_index::reset(std::size_t keys) {
  const std::size_t count = slots_for(keys);
  if (count > slots_.capacity()) slots_ = std::vector<std::uint64_t>();
  slots_.clear();
  slots_.resize(count);
  mask_ = count - 1;
  id_bits_ = std::countr_zero(count);
}

void hash_index::add_new(const std::uint64_t* keys, std::size_t count, std::uint32_t first_id) {
  constexpr std::size_t ahead = 16;
  std::uint64_t* __restrict slots = slots_.data();
  for (std::size_t i = 0; i < count; ++i) {
    if (i + ahead < count) __builtin_prefetch(slots + home_of(keys[i + ahead]));
    std::size_t place = home_of(keys[i]);
    while (slots[place] != 0) place = (place + 1) & mask_;
    slots[place] = keys[i] << id_bits_ | (first_id + i + 1);
  }
}

void hash_index::read_first_slots(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids,
                                  bool is_adding, std::uint8_t* is_open) const {
  per_row<std::uint64_t> first_slots;
  const std::uint64_t* slots = slots_.data();
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows; ++row) first_slots[row] = slots[home_of(keys[row])];
  vectors::vectorized([=, read = first_slots.data(), id_bits = std::uint64_t{id_bits_}] {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint64_t rest = read[row] ^ keys[row] << id_bits;
      ids[row] = static_cast<std::uint32_t>(rest >> id_bits == 0 ? rest : 0) - 1;
    }
    for (std::size_t row = 0; is_adding && row < rows; ++row) is_open[row] = ids[row] == no_id;
    // The low half of a slot in use holds its id, and so is never 0.
    for (std::size_t row = 0; !is_adding && row < rows; ++row) {
      is_open[row] = (ids[row] == no_id) & (static_cast<std::uint32_t>(read[row]) != 0);
    }
  });
}

}  // namespace sixty::exec
