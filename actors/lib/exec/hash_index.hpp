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
/// All of a chunk's rows take each step of their searches together, so collisions cause no branch to
/// mispredict.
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
  /// Of any number of keys that are known to be new.
  void add_new(const std::uint64_t* keys, std::size_t count, std::uint32_t first_id);

  template <class IsSame>
  void find(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids, const IsSame& is_same) const {
    per_row<std::uint32_t> places;
    search_all(keys, rows, ids, places.data(), is_same);
  }

  /// `add(row)` gives the id of a new key. There has to be room.
  template <class IsSame, class Add>
  void insert(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids, const IsSame& is_same,
              const Add& add) {
    per_row<std::uint32_t> places;
    search_all(keys, rows, ids, places.data(), is_same);
    per_row<std::uint32_t> missed;
    for (const std::uint32_t row : rows_with_id(ids, rows, no_id, missed)) {
      // An earlier row may have taken the place.
      std::uint64_t& slot = slots_[search_from(places[row], keys[row], row, is_same)];
      if (slot == 0) slot = keys[row] << id_bits_ | (add(row) + 1);
      ids[row] = id_in(slot);
    }
  }

 private:
  static std::size_t slots_for(std::size_t keys);

  /// An empty slot is 0, which gives `no_id`.
  std::uint32_t id_in(std::uint64_t slot) const { return (static_cast<std::uint32_t>(slot) & mask_) - 1; }

  /// The key's slot, or else the empty one where it belongs.
  template <class IsSame>
  std::uint32_t search_from(std::uint32_t place, std::uint64_t key, std::uint32_t row,
                            const IsSame& is_same) const {
    for (;; place = (place + 1) & mask_) {
      const std::uint64_t slot = slots_[place];
      if (slot == 0 || ((slot ^ key << id_bits_) <= mask_ && is_same(row, id_in(slot)))) return place;
    }
  }

  /// Stops each row at the first slot that is empty or has its key's low bits.
  void locate(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids, std::uint32_t* places) const;

  template <class IsSame>
  void search_all(const std::uint64_t* keys, std::size_t rows, std::uint32_t* ids, std::uint32_t* places,
                  const IsSame& is_same) const {
    locate(keys, rows, ids, places);
    if constexpr (!std::is_same_v<IsSame, whole_keys>) {
      per_row<std::uint32_t> found;
      for (const std::uint32_t row : rows_found(ids, rows, found)) {
        if (is_same(row, ids[row])) [[likely]]
          continue;
        places[row] = search_from(places[row], keys[row], row, is_same);
        ids[row] = id_in(slots_[places[row]]);
      }
    }
  }

  std::vector<std::uint64_t> slots_;
  std::uint32_t mask_ = 0;
  std::uint16_t id_bits_ = 0;
};

}  // namespace sixty::exec
