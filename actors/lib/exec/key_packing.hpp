#pragma once

#include <vector>

#include "actors/lib/exec/key_ids.hpp"

namespace sixty::exec {

/// Lays the parts of a key out in as few 64-bit words as their ranges allow, the first part highest.
///
/// A part is a flat column of integers no wider than `i64`, or else a constant 0. Its NULLs are packed as
/// some one value, so another part has to tell them apart. Word `w` of a chunk's row is at `w * chunk_rows +
/// row`.
class key_packing {
 public:
  explicit key_packing(std::size_t parts) : fields_(parts) {}

  std::size_t words() const { return words_; }
  /// Of all the words together.
  int bits() const { return bits_; }
  vectors::value_range range(std::size_t part) const {
    return fields_[part].seen.value_or(vectors::value_range());
  }
  std::size_t word_of(std::size_t part) const { return fields_[part].word; }

  /// Widens the fields that are too narrow for these rows, and gives the packing as it was if there were any.
  /// With `trusts_ranges` they take in the columns' whole ranges, and otherwise just the values at hand.
  std::optional<key_packing> make_room(std::span<const vectors::column> parts, std::size_t rows,
                                       bool trusts_ranges);

  /// A value that its field cannot hold is packed as some other.
  void pack(std::span<const vectors::column> parts, std::size_t rows, std::uint64_t* packed) const;
  /// Makes `no_id` the id of each row that has such a value.
  void drop_outsiders(std::span<const vectors::column> parts, std::size_t rows, std::uint32_t* ids) const;
  /// From the words that the part lies in.
  void unpack(std::size_t part, const std::uint64_t* words, std::size_t count, std::int64_t* values) const;
  /// Adds a part, from the words that it lay in under an earlier packing, to those that it lies in now.
  void repack(std::size_t part, const key_packing& earlier, const std::uint64_t* from, std::size_t count,
              std::uint64_t* to) const;

 private:
  struct field {
    std::uint64_t mask() const { return bits == 0 ? 0 : ~std::uint64_t{0} >> (64 - bits); }
    std::uint64_t code_of(std::int64_t number) const {
      return static_cast<std::uint64_t>(number) - static_cast<std::uint64_t>(least);
    }
    bool holds(vectors::value_range range) const {
      return range.least >= least && code_of(range.greatest) <= mask();
    }
    void widen(int more_bits);

    std::optional<vectors::value_range> seen;
    std::int64_t least = 0;
    /// What NULLs are packed as.
    std::int64_t filler = 0;
    int bits = 0;
    int shift = 0;
    std::size_t word = 0;
  };

  void place_fields();

  std::vector<field> fields_;
  std::size_t words_ = 1;
  int bits_ = 0;
};

}  // namespace sixty::exec
