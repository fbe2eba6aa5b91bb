#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "actors/lib/segment/byte_cursor.hpp"

// Readers of Parquet's encodings of integers. They decode a piece at a time, so their memory does not depend
// on any count in the file. Their bytes need slack after them.
namespace sixty::parquet {

/// Unpacks `count` numbers of up to 32 bits, and may write on to the next multiple of 8.
using bit_unpacker = void (*)(const char* packed, unsigned width, std::size_t count, std::uint32_t* to);
bit_unpacker best_bit_unpacker();

/// The hybrid of run lengths and bit packing.
class hybrid_decoder {
 public:
  hybrid_decoder() = default;
  hybrid_decoder(std::string_view runs, unsigned width);
  /// Codes, which follow a byte with their width.
  static hybrid_decoder of_codes(std::string_view bytes);
  /// Bits with no header, as plain booleans are.
  static hybrid_decoder of_bits(std::string_view bytes);

  /// Calls `visit` with each piece of the next `count` numbers, and the piece's place among them.
  template <class Visitor>
  void read(std::size_t count, const Visitor& visit) {
    for (std::size_t done = 0; done < count;) {
      if (given_ == held_) refill();
      const std::size_t taken = std::min(count - done, held_ - given_);
      visit(std::span<const std::uint32_t>(&piece_[given_], taken), done);
      given_ += taken;
      done += taken;
    }
  }
  /// Passes over the next `count` numbers if one run says that all are `number`.
  bool skip_run_of(std::uint32_t number, std::size_t count);

 private:
  void start_run();
  void refill();

  byte_cursor in_;
  unsigned width_ = 0;
  bit_unpacker unpack_ = best_bit_unpacker();
  /// What is left of the run, beyond the piece. It is packed unless `packed_` is null.
  std::uint64_t run_left_ = 0;
  const char* packed_ = nullptr;
  std::uint32_t repeated_ = 0;

  std::array<std::uint32_t, 1024> piece_{};
  std::size_t held_ = 0;
  std::size_t given_ = 0;
};

/// DELTA_BINARY_PACKED.
class delta_decoder {
 public:
  delta_decoder() = default;
  explicit delta_decoder(std::string_view bytes);

  /// The bytes that follow all its numbers.
  std::string_view following() const;

  /// Sums wrap around, so `T` can be any integer type that has room for the results.
  template <class T>
  void read(T* to, std::size_t count) {
    while (count > 0) {
      if (given_ == held_) refill();
      const std::size_t taken = std::min(count, held_ - given_);
      if (width_ > 32) {
        add_up(&wide_piece_[given_], taken, to);
      } else {
        add_up(&piece_[given_], taken, to);
      }
      given_ += taken;
      to += taken;
      count -= taken;
    }
  }

 private:
  template <class Delta, class T>
  void add_up(const Delta* deltas, std::size_t count, T* to) {
    std::uint64_t sum = last_;
    const std::uint64_t least = least_delta_;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) {
      sum += least + deltas[i];
      to[i] = static_cast<T>(sum);
    }
    last_ = sum;
  }
  void start_miniblock();
  void refill();

  byte_cursor in_;
  bit_unpacker unpack_ = best_bit_unpacker();
  std::uint64_t miniblocks_ = 0;
  std::uint64_t miniblock_size_ = 0;
  /// The numbers of the miniblocks that have not been started.
  std::uint64_t left_ = 0;
  std::uint64_t last_ = 0;

  std::uint64_t least_delta_ = 0;
  /// Of the block's other miniblocks.
  byte_cursor widths_;
  unsigned width_ = 0;
  const char* packed_ = nullptr;
  std::uint64_t miniblock_left_ = 0;

  std::array<std::uint32_t, 64> piece_{};
  std::array<std::uint64_t, 64> wide_piece_{};
  std::size_t held_ = 0;
  std::size_t given_ = 0;
};

/// Throws unless each is below `limit`.
void require_below(std::span<const std::uint32_t> numbers, std::size_t limit);

}  // namespace sixty::parquet
