#pragma once

#include <span>
#include <vector>

#include "actors/lib/values/sort_weights.hpp"
#include "actors/lib/vectors/byte_blocks.hpp"

namespace sixty::values {

/// What `weights_of` gives under one collation, worked out in advance. It serves binary collations too.
class weight_table {
 public:
  /// Characters with equal entries weigh the same, unless they are `unlisted`.
  struct entry {
    static constexpr std::uint16_t unlisted = 0xFFFF;

    /// The bytes of a key for the character's first weight, if that is a base, and how many they are.
    std::uint32_t base = 0;
    std::uint8_t size = 0;
    /// The commonest details, where they are all: the rank of an accent on the base, or with no base an ASCII
    /// tie breaker. Otherwise 0.
    std::uint8_t extra = 0;
    /// 0 if that base is all that there is to it.
    std::uint16_t detail = 0;

    bool operator==(const entry&) const = default;
  };

  /// Each is made once, when it is first asked for.
  static const weight_table& of(collation rules);
  explicit weight_table(collation rules);

  collation rules() const { return rules_; }
  bool is_binary() const { return rules_.tells(collation::code_points); }

  entry operator[](char32_t character) const {
    if (character > 0xFFFF) [[unlikely]]
      return character < first_plain_astral_ ? entry{.detail = entry::unlisted} : plain(character);
    const page own = pages_[character >> 8];
    return std::bit_cast<entry>(std::bit_cast<std::uint64_t>(entries_[own.start + (character & 0xFF)]) |
                                own.base_bits);
  }
  /// For a collation that is not binary.
  character_weights weights(char32_t character) const;
  /// What `same_character` gives.
  bool are_alike(char32_t left, char32_t right) const {
    if (left == right || is_binary()) return left == right;
    const entry one = (*this)[left];
    const entry other = (*this)[right];
    if (one.detail == entry::unlisted || other.detail == entry::unlisted)
      return std::ranges::equal(weights(left), weights(right));
    return one == other && (one.detail == 0 || details(one).count > 0);
  }
  /// Of an entry that has a detail and is not `unlisted`.
  const character_weights& details(entry known) const { return details_[known.detail]; }
  /// The base of each ASCII character that has nothing else, and 0 for the others.
  const vectors::ascii_map& plain_ascii() const { return plain_ascii_; }
  /// The byte that ends a key's bases, or 0 if none does. It stands for the padding, which sorts after a tab.
  std::uint8_t padding() const { return padding_; }

  /// The characters, to U+FFFF, all of whose weights are the first of these. Some may have no weights.
  std::vector<char32_t> characters_starting(std::span<const sort_weight> wanted) const;

  /// The entry of a character that has only this base.
  static entry entry_of(const sort_weight& base);

 private:
  /// Pages of 256 characters that are not listed share the last 256 entries, and add bits of their own to the
  /// base.
  struct page {
    std::uint32_t start = 0;
    std::uint32_t base_bits = 0;
  };

  /// Most characters sort by code point, after all those that are listed.
  entry plain(char32_t character) const {
    return {__builtin_bswap32(plain_origin_ + (character << plain_shift_)), plain_size_};
  }
  entry binary_entry(char32_t character) const;

  collation rules_;
  std::uint32_t plain_origin_ = 0;
  std::uint32_t plain_shift_ = 0;
  std::uint8_t plain_size_ = 4;
  char32_t first_plain_astral_ = 0x1F000;
  std::uint8_t padding_ = 0;
  vectors::ascii_map plain_ascii_{};
  std::array<page, 256> pages_{};
  std::vector<entry> entries_;
  std::vector<character_weights> details_;
};

}  // namespace sixty::values
