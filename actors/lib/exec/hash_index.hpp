#pragma once

#include <type_traits>
#include <vector>

#include "actors/lib/exec/key_ids.hpp"

namespace sixty::exec {

/// Mixes two words into one.
inline std::uint64_t fold_words(std::uint64_t left, std::uint64_t right) {
  const uint128 product = uint128{left ^ 0xA0761D6478BD642F} * (right ^ 0xE7037ED1A0B428DB);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// An open-addressed table from 64-bit words to ids. A slot is one word: the id, and as many of the key's low
/// bits as fit beside it. Where that may not be the whole key, the caller's `is_same(row, id)` decides.
///
/// A chunk's first slots are all read without a branch, and only the rows that those leave open are followed
/// up.
class hash_index {
 public:
  /// The `is_same` of keys that fit the slots.
  struct whole_keys {
    bool operator()(std::uint32_t /*row*/, std::uint32_t /*id*/) const { return true; }
  };

  static std::size_t memory_for(std::size_t keys) { return slots_for(keys) * sizeof(std::uint64_t); }

  /// Empties it, and makes room for that many.
  void reset(std::size_t keys);
  bool has_room_for(std::size_t keys) const { return slots_for(keys) <= slots_.size(); }
  bool holds_whole(int key_bits) const { return key_bits + id_bits_ <= 64; }
  /// Of keys that are known to be new.
  void add_new(const std::uint64_t* keys, std::size_t count, std::uint32_t first_id);

  template <class IsSame>
  void find(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids, const IsSame& is_same) const {
    per_row<std::uint32_t> open;
    for (const std::uint32_t row : try_first_slots(keys, rows, ids, false, is_same, open)) {
      ids[row] = id_in(slots_[search(keys[row], row, is_same)]);
    }
  }

  /// `add(row)` gives the id of a new key. There has to be room.
  template <class IsSame, class Add>
  void insert(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids, const IsSame& is_same,
              const Add& add) {
    per_row<std::uint32_t> open;
    for (const std::uint32_t row : try_first_slots(keys, rows, ids, true, is_same, open)) {
      std::uint64_t& slot = slots_[search(keys[row], row, is_same)];
      if (slot == 0) slot = keys[row] << id_bits_ | (add(row) + 1);
      ids[row] = id_in(slot);
    }
  }

 private:
  static std::size_t slots_for(std::size_t keys);

  std::size_t home_of(std::uint64_t key) const {
    key *= 0x9E3779B97F4A7C15;
    return ((key ^ key >> 32) * 0xD6E8FEB86659FD93) >> (64 - id_bits_);
  }
  /// An empty slot is 0, which gives `no_id`.
  std::uint32_t id_in(std::uint64_t slot) const { return static_cast<std::uint32_t>(slot & mask_) - 1; }

  /// The key's slot, or else the empty one where it belongs.
  template <class IsSame>
  std::size_t search(std::uint64_t key, std::uint32_t row, const IsSame& is_same) const {
    for (std::size_t place = home_of(key);; place = (place + 1) & mask_) {
      const std::uint64_t slot = slots_[place];
      if (slot == 0 || ((slot ^ key << id_bits_) <= mask_ && is_same(row, id_in(slot)))) return place;
    }
  }

  void read_first_slots(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids, bool is_adding,
                        std::uint8_t* is_open) const;

  template <class IsSame>
  vectors::row_list try_first_slots(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids,
                                    bool is_adding, const IsSame& is_same,
                                    per_row<std::uint32_t>& open) const {
    per_row<std::uint8_t> is_open;
    read_first_slots(keys, rows, ids, is_adding, is_open.data());
    if constexpr (!std::is_same_v<IsSame, whole_keys>) {
      for (std::uint32_t row = 0; row < rows; ++row) {
        if (ids[row] != no_id && !is_same(row, ids[row])) is_open[row] = 1;
      }
    }
    return vectors::rows_where(is_open.data(), rows, open.data());
  }

  std::vector<std::uint64_t> slots_;
  std::uint64_t mask_ = 0;
  std::uint16_t id_bits_ = 0;
};

}  // namespace sixty::exec
