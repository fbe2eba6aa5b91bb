#pragma once

#include <array>
#include <bit>
#include <string_view>

#include "actors/lib/exec/hash_index.hpp"
#include "actors/lib/vectors/ordered_bits.hpp"

// Hashes and compares texts that have slack. One of up to 32 bytes takes no call and no loop.
namespace sixty::exec {

using two_words [[gnu::vector_size(16)]] = std::uint64_t;
inline constexpr std::size_t short_text_size = 2 * sizeof(two_words);

/// Ones for the first `size` bytes of a short text, and then zeros.
inline const char* mask_of_size(std::size_t size) {
  alignas(64) static constexpr std::array<std::int64_t, 8> ones_then_zeros{-1, -1, -1, -1};
  return reinterpret_cast<const char*>(ones_then_zeros.data()) + short_text_size - size;
}

inline std::uint64_t hash_bytes(std::string_view text) {
  const auto fold = [](std::uint64_t earlier, const auto& word_at) {
    return fold_words(word_at(0), word_at(1) ^ earlier) + std::rotl(fold_words(word_at(2), word_at(3)), 29);
  };
  std::uint64_t hash = text.size() * 0x9E3779B97F4A7C15;
  for (; text.size() > short_text_size; text.remove_prefix(short_text_size)) {
    hash = fold(hash, [&](std::size_t word) { return load<std::uint64_t>(text.data(), word); });
  }
  const char* mask = mask_of_size(text.size());
  return fold(hash, [&](std::size_t word) {
    return load<std::uint64_t>(text.data(), word) & load<std::uint64_t>(mask, word);
  });
}

inline bool same_bytes(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  if (left.size() > short_text_size) return left == right;
  const auto difference = [&, mask = mask_of_size(left.size())](std::size_t half) {
    return (load<two_words>(left.data(), half) ^ load<two_words>(right.data(), half)) &
           load<two_words>(mask, half);
  };
  const two_words both = difference(0) | difference(1);
  return (both[0] | both[1]) == 0;
}

/// Negative, zero or positive, in the order of unsigned bytes.
inline int compare_bytes(std::string_view left, std::string_view right) {
  const std::uint64_t left_start = vectors::text_prefix(left);
  const std::uint64_t right_start = vectors::text_prefix(right);
  if (left_start != right_start) return left_start < right_start ? -1 : 1;
  return left.compare(right);
}

}  // namespace sixty::exec
