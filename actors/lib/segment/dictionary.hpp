#pragma once

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "actors/lib/values/hash.hpp"

namespace sixty::parquet {

// Hashes of values as they are stored. Unlike the distribution hash, they tell 'a' from 'A'.
inline std::uint64_t stored_hash(std::int32_t number) { return values::hash_integer(number); }
inline std::uint64_t stored_hash(std::int64_t number) { return values::hash_integer(number); }
inline std::uint64_t stored_hash(int128 number) {
  return values::combine_hashes(static_cast<std::uint64_t>(number >> 64),
                                values::hash_integer(static_cast<std::int64_t>(number)));
}
inline std::uint64_t stored_hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

template <class T>
bool same_value(T left, T right) {
  return left == right;
}

/// A dictionary's texts are mostly short, and a call to memcmp costs more than comparing their two ends.
inline bool same_value(std::string_view left, std::string_view right) {
  const auto same_ends = [&]<class Word>(Word) {
    const std::size_t last = left.size() - sizeof(Word);
    return ((load<Word>(left.data()) ^ load<Word>(right.data())) |
            (load<Word>(&left[last]) ^ load<Word>(&right[last]))) == 0;
  };
  if (left.size() != right.size() || left.empty() || left.size() > 32) return left == right;
  if (left.size() >= 16) return same_ends(uint128{});
  if (left.size() >= 8) return same_ends(std::uint64_t{});
  if (left.size() >= 4) return same_ends(std::uint32_t{});
  return left.size() >= 2 ? same_ends(std::uint16_t{}) : left[0] == right[0];
}

/// Numbers a column's distinct values, and gives up early where they are too many for that to pay.
template <class T>
class dictionary {
 public:
  explicit dictionary(std::size_t value_count)
      : most_entries_(std::clamp<std::size_t>(value_count / 4, 1, 32768)),
        slots_(std::bit_ceil(most_entries_ * 4)) {}

  /// False once it has given up.
  bool encode(const T& next, std::uint32_t& code) {
    ++seen_;
    const std::uint64_t hash = stored_hash(next);
    for (std::size_t slot = hash;; ++slot) {
      std::uint16_t& entry = slots_[slot & (slots_.size() - 1)];
      if (entry == 0) return add(next, entry, code);
      code = entry - 1;
      if (same_value(entries_[code], next)) return true;
    }
  }

  /// Of a value whose code was known without asking.
  void count_repeat() { ++seen_; }

  const std::vector<T>& entries() const { return entries_; }

 private:
  bool add(const T& next, std::uint16_t& entry, std::uint32_t& code) {
    const bool nearly_all_new = entries_.size() >= 2048 && entries_.size() > seen_ - seen_ / 16;
    if (entries_.size() == most_entries_ || nearly_all_new) return false;
    code = entries_.size();
    entries_.push_back(next);
    entry = entries_.size();
    return true;
  }

  std::size_t most_entries_;
  /// An entry's position plus one, or 0.
  std::vector<std::uint16_t> slots_;
  std::vector<T> entries_;
  std::size_t seen_ = 0;
};

}  // namespace sixty::parquet
