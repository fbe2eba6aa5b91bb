#include "actors/lib/exec/key_filter.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "actors/lib/exec/key_ids.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk_rows;
using vectors::column;
using vectors::row_list;
using vectors::value_range;

constexpr std::uint32_t word_bits = 32;

/// Both kinds of filter give each key one 32-bit word, and some bits in it that all have to be set.
struct key_bits {
  per_row<std::uint32_t> words;
  per_row<std::uint32_t> bits;
};

/// Calls `visit` with a pointer to the keys as 32-bit integers if `may_be_narrow` and they fit, or else as
/// 64-bit.
template <class Visitor>
void with_keys(const column& keys, std::size_t rows, bool may_be_narrow, const Visitor& visit) {
  if (may_be_narrow && keys.held == layout::i32) return visit(keys.as<std::int32_t>());
  if (keys.held == layout::i64) return visit(keys.as<std::int64_t>());
  const auto convert = [&]<class To>(To* to) {
    vectors::with_integer_type(keys.held, [&]<class From>(From) {
      vectors::vectorized([=, from = keys.as<From>()] {
        for (std::size_t row = 0; row < rows; ++row) to[row] = static_cast<To>(from[row]);
      });
    });
    visit(static_cast<const To*>(to));
  };
  per_row<std::int32_t> narrow;
  if (may_be_narrow && keys.held != layout::i128) return convert(narrow.data());
  // A wider key is cut short, which can only let more rows pass.
  per_row<std::int64_t> wide;
  convert(wide.data());
}

class bit_filter final : public key_filter {
 public:
  bit_filter(const column& keys, std::size_t rows, value_range range) : range_(range) {
    constexpr std::uint64_t small_bitmap = 1 << 20;
    constexpr std::uint64_t bitmap_bits_for_each_key = 64;
    constexpr std::uint64_t largest_bitmap = 1 << 30;
    constexpr std::size_t keys_for_each_bloom_word = 2;
    const std::uint64_t affordable =
        std::clamp(rows * bitmap_bits_for_each_key, small_bitmap, largest_bitmap);
    span_ =
        range.least > range.greatest ? 0 : static_cast<std::uint64_t>(int128{range.greatest} - range.least);
    is_exact_ = span_ < affordable;
    is_narrow_ = narrowest_layout(range) != layout::i64;
    // A bitmap has one bit more, never set, for all the keys outside the range.
    words_.resize(is_exact_ ? (span_ + 1) / word_bits + 1
                            : std::bit_ceil(std::max<std::size_t>(rows / keys_for_each_bloom_word, 1024)));
    for (std::size_t first = 0; first < rows; first += chunk_rows) {
      add(from_row(keys, first), std::min(chunk_rows, rows - first));
    }
  }

  value_range range() const override { return range_; }

  row_list select(const column& keys, std::size_t rows, std::uint32_t* found) const override {
    std::size_t count = 0;
    for (std::size_t first = 0; first < rows; first += chunk_rows) {
      const std::size_t added =
          select_few(from_row(keys, first), std::min(chunk_rows, rows - first), found + count);
      for (std::size_t i = 0; first > 0 && i < added; ++i) found[count + i] += first;
      count += added;
    }
    return {found, count};
  }

 private:
  void locate(const column& keys, std::size_t rows, key_bits& into) const {
    with_keys(keys, rows, is_narrow_, [&]<class T>(const T* values) {
      using offset = std::make_unsigned_t<T>;
      const auto least = static_cast<offset>(range_.least);
      std::uint32_t* words = into.words.data();
      std::uint32_t* bits = into.bits.data();
      if (is_exact_) {
        return vectors::vectorized([=, outside = static_cast<offset>(span_ + 1)] {
          for (std::size_t row = 0; row < rows; ++row) {
            const auto place = static_cast<std::uint32_t>(std::min<offset>(values[row] - least, outside));
            words[row] = place / word_bits;
            bits[row] = 1U << place % word_bits;
          }
        });
      }
      vectors::vectorized([=, shift = word_bits - std::countr_zero(words_.size())] {
        for (std::size_t row = 0; row < rows; ++row) {
          const std::uint64_t distance = values[row] - least;
          const auto high = static_cast<std::uint32_t>(distance >> 32);
          const std::uint32_t hash = (static_cast<std::uint32_t>(distance) + high * 0xC2B2AE35) * 0x9E3779B1;
          const std::uint32_t other = (hash ^ hash >> 15) * 0x85EBCA6B;
          words[row] = hash >> shift;
          bits[row] = 1U << (other >> 27) | 1U << (other >> 22 & 31) | 1U << (other >> 17 & 31);
        }
      });
    });
  }

  void add(const column& keys, std::size_t rows) {
    key_bits located;
    locate(keys, rows, located);
    for (std::size_t row = 0; row < rows; ++row) {
      if (keys.nulls == nullptr || keys.nulls[row] == 0) words_[located.words[row]] |= located.bits[row];
    }
  }

  std::size_t select_few(const column& keys, std::size_t rows, std::uint32_t* found) const {
    key_bits located;
    locate(keys, rows, located);
    per_row<std::uint32_t> read;
    look_up(words_.data(), located.words.data(), rows, read.data());
    per_row<std::uint8_t> mask;
    vectors::vectorized(
        [rows, nulls = keys.nulls, passes = mask.data(), set = read.data(), wanted = located.bits.data()] {
          for (std::size_t row = 0; row < rows; ++row) passes[row] = (wanted[row] & ~set[row]) == 0;
          for (std::size_t row = 0; nulls != nullptr && row < rows; ++row) passes[row] &= ~nulls[row];
        });
    return vectors::rows_where(mask.data(), rows, found).size();
  }

  value_range range_;
  std::uint64_t span_ = 0;
  bool is_exact_ = false;
  /// Its keys fit 32 bits.
  bool is_narrow_ = false;
  std::vector<std::uint32_t> words_;
};

}  // namespace

std::shared_ptr<const key_filter> make_key_filter(const column& keys, std::size_t rows) {
  const auto range = measure_range(keys, rows);
  if (!range) return nullptr;
  return std::make_shared<bit_filter>(keys, rows, *range);
}

}  // namespace sixty::exec
