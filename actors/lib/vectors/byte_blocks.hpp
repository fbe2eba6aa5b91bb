#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "actors/lib/vectors/vectorized.hpp"
#include "messages/base/bytes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

// Tests of 32 bytes at once, for loops over short texts that have slack. A test gives a bit for each byte.
namespace sixty::vectors {

inline constexpr std::size_t block_size = 32;

/// A bit for each byte of a block that lies within the first `count`.
constexpr std::uint32_t first_bits(std::size_t count) {
  return static_cast<std::uint32_t>((std::uint64_t{1} << std::min(count, block_size)) - 1);
}

/// A byte for each ASCII character. Those of the controls are not read.
using ascii_map = std::array<std::uint8_t, 128>;

/// For each of a few bytes in a row, the groups that it may be of, as bits. A byte is known only by its low
/// four bits and its top one, which `place_of` puts together.
struct byte_sieve {
  static constexpr std::size_t length = 6;
  static constexpr std::size_t place_of(std::uint8_t byte) { return (byte & 15) | (byte >> 7 << 4); }

  std::array<std::array<std::uint8_t, 32>, length> groups{};
};

struct plain_blocks {
  /// The bytes that are not ASCII.
  static std::uint32_t high(const char* at) {
    return where([=](std::size_t i) { return byte(at, i) >= 0x80; });
  }
  static std::uint32_t equal(const char* at, char wanted) {
    return where([=](std::size_t i) { return at[i] == wanted; });
  }
  static std::uint32_t between(const char* at, std::uint8_t least, std::uint8_t greatest) {
    return where(
        [=](std::size_t i) { return static_cast<std::uint8_t>(byte(at, i) - least) <= greatest - least; });
  }
  static std::uint32_t differing(const char* left, const char* right) {
    return where([=](std::size_t i) { return left[i] != right[i]; });
  }
  /// The same, once the bits of `set` are set in `left`.
  static std::uint32_t differing(const char* left, const char* set, const char* right) {
    return where([=](std::size_t i) { return static_cast<char>(left[i] | set[i]) != right[i]; });
  }
  /// Writes what the map has for each byte, or 0 if that is a control or is not ASCII. Gives the zeros.
  static std::uint32_t translate(const char* at, const ascii_map& map, char* to) {
    for (std::size_t i = 0; i < block_size; ++i) {
      to[i] = static_cast<char>(byte(at, i) >= ' ' && byte(at, i) < 0x80 ? map[byte(at, i)] : 0);
    }
    return equal(to, 0);
  }
  /// Copies a block, with the other case for the 26 letters from `first`.
  static void switch_case(const char* at, char first, char* to) {
    for (std::size_t i = 0; i < block_size; ++i) {
      to[i] = static_cast<char>(static_cast<std::uint8_t>(at[i] - first) < 26 ? at[i] ^ 32 : at[i]);
    }
  }
  /// The places from which all of the sieve's bytes are of one group. With `IsAscii` they have to be ASCII.
  template <bool IsAscii>
  static std::uint32_t sift(const char* at, const byte_sieve& sieve) {
    return where([&](std::size_t i) {
      std::uint8_t groups = 0xFF;
      for (std::size_t k = 0; k < byte_sieve::length && (k < 2 || groups != 0); ++k) {
        groups &= sieve.groups[k][byte_sieve::place_of(byte(at, i + k))];
      }
      return groups != 0;
    });
  }
  /// Where the set bit is that has `before` others below it.
  static std::size_t place_of_bit(std::uint32_t bits, std::size_t before) {
    for (; before > 0; --before) bits &= bits - 1;
    return std::countr_zero(bits);
  }

 private:
  static std::uint8_t byte(const char* at, std::size_t i) { return static_cast<std::uint8_t>(at[i]); }

  template <class Test>
  static std::uint32_t where(Test test) {
    std::array<std::uint8_t, block_size> holds;  // NOLINT(*-member-init): the loop sets it.
    for (std::size_t i = 0; i < block_size; ++i) holds[i] = test(i) ? 1 : 0;
    std::uint32_t bits = 0;
    for (std::size_t word = 0; word < block_size / 8; ++word) {
      bits |= static_cast<std::uint32_t>(load<std::uint64_t>(holds.data(), word) * 0x0102040810204080 >> 56)
              << 8 * word;
    }
    return bits;
  }
};

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): plain_blocks is the portable form.
struct avx2_blocks {
  [[gnu::target("avx2")]] static std::uint32_t high(const char* at) { return bits(block(at)); }
  [[gnu::target("avx2")]] static std::uint32_t equal(const char* at, char wanted) {
    return bits(_mm256_cmpeq_epi8(block(at), _mm256_set1_epi8(wanted)));
  }
  [[gnu::target("avx2")]] static std::uint32_t between(const char* at, std::uint8_t least,
                                                       std::uint8_t greatest) {
    return bits(within(block(at), least, greatest));
  }
  [[gnu::target("avx2")]] static std::uint32_t differing(const char* left, const char* right) {
    return ~bits(_mm256_cmpeq_epi8(block(left), block(right)));
  }
  [[gnu::target("avx2")]] static std::uint32_t differing(const char* left, const char* set,
                                                         const char* right) {
    return ~bits(_mm256_cmpeq_epi8(block(left) | block(set), block(right)));
  }
  [[gnu::target("avx2")]] static std::uint32_t translate(const char* at, const ascii_map& map, char* to) {
    // Each look-up gives 0 for the bytes below its 16, and those above are put right by the later ones.
    const __m256i bytes = block(at);
    __m256i place = _mm256_subs_epi8(bytes, _mm256_set1_epi8(32));
    __m256i mapped = _mm256_shuffle_epi8(twice(&map[32]), place);
#pragma GCC unroll 5
    for (std::size_t row = 48; row < map.size(); row += 16) {
      place = _mm256_subs_epi8(place, _mm256_set1_epi8(16));
      mapped ^= _mm256_shuffle_epi8(twice(&map[row]) ^ twice(&map[row - 16]), place);
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), mapped);
    return bits(_mm256_cmpeq_epi8(mapped, _mm256_setzero_si256()));
  }
  [[gnu::target("avx2")]] static void switch_case(const char* at, char first, char* to) {
    const __m256i bytes = block(at);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        bytes ^ (within(bytes, first, first + 25) & _mm256_set1_epi8(32)));
  }
  template <bool IsAscii>
  [[gnu::target("avx2")]] static std::uint32_t sift(const char* at, const byte_sieve& sieve) {
    __m256i groups = _mm256_set1_epi8(-1);
#pragma GCC unroll 6
    for (std::size_t k = 0; k < byte_sieve::length; ++k) {
      const __m256i bytes = block(at + k);
      __m256i possible = _mm256_shuffle_epi8(twice(sieve.groups[k].data()), bytes);
      if (!IsAscii)
        possible |= _mm256_shuffle_epi8(twice(&sieve.groups[k][16]), bytes ^ _mm256_set1_epi8(-128));
      groups &= possible;
    }
    return ~bits(_mm256_cmpeq_epi8(groups, _mm256_setzero_si256()));
  }
  [[gnu::target("bmi2")]] static std::size_t place_of_bit(std::uint32_t set, std::size_t before) {
    return std::countr_zero(_pdep_u32(1U << before, set));
  }

 private:
  [[gnu::target("avx2")]] static __m256i block(const char* at) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
  }
  [[gnu::target("avx2")]] static __m256i twice(const std::uint8_t* sixteen) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(sixteen)));
  }
  [[gnu::target("avx2")]] static __m256i within(__m256i bytes, int least, int greatest) {
    const __m256i above = _mm256_sub_epi8(bytes, _mm256_set1_epi8(static_cast<char>(least)));
    return _mm256_cmpeq_epi8(_mm256_min_epu8(above, _mm256_set1_epi8(static_cast<char>(greatest - least))),
                             above);
  }
  [[gnu::target("avx2")]] static std::uint32_t bits(__m256i bytes) { return _mm256_movemask_epi8(bytes); }
};
// NOLINTEND(portability-simd-intrinsics)
#endif

/// Calls `loop` with the best of those that this processor has. All that it calls is inlined, unless marked.
template <class Loop>
decltype(auto) with_blocks(Loop loop) {
#ifdef __x86_64__
  if (has_avx2()) return with_avx2([loop]() -> decltype(auto) { return loop(avx2_blocks()); });
#endif
  return loop(plain_blocks());
}

/// The place of the first byte of `text` that `test` finds, or else its size.
template <class Test>
std::size_t first_where(std::string_view text, Test test) {
  for (std::size_t at = 0;; at += block_size) {
    const std::size_t found = at + std::countr_zero(static_cast<std::uint32_t>(test(text.data() + at)));
    if (found < at + block_size || found >= text.size()) return std::min(found, text.size());
  }
}

template <class Blocks>
std::string_view without_end_blanks(std::string_view text) {
  if (!text.ends_with(' ')) return text;
  for (std::size_t size = text.size();; size -= block_size) {
    const std::size_t start = size - std::min(size, block_size);
    const std::uint32_t others = ~Blocks::equal(text.data() + start, ' ') & first_bits(size);
    if (others != 0 || start == 0) return {text.data(), start + std::bit_width(others)};
  }
}

/// How many bytes two texts start with alike.
template <class Blocks>
std::size_t common_start(std::string_view left, std::string_view right) {
  return first_where({left.data(), std::min(left.size(), right.size())}, [=](const char* at) {
    return Blocks::differing(at, right.data() + (at - left.data()));
  });
}

}  // namespace sixty::vectors
