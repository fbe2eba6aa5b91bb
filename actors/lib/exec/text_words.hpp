#pragma once

#include <array>
#include <string_view>

#include "actors/lib/exec/hash_index.hpp"

// Hashes and compares texts that have slack, 16 bytes at a time. A short one takes no call and no loop.
namespace sixty::exec {

inline constexpr std::size_t text_step = sizeof(uint128);

/// The first `size` bytes, which are no more than a step, and then zeros.
inline uint128 leading_bytes(const char* text, std::size_t size) {
  static constexpr std::array<std::int64_t, 4> ones_then_zeros{-1, -1, 0, 0};
  return load<uint128>(text) &
         load<uint128>(reinterpret_cast<const char*>(ones_then_zeros.data()) + text_step - size);
}

inline std::uint64_t hash_bytes(std::string_view text) {
  std::uint64_t hash = text.size() * 0x9E3779B97F4A7C15;
  for (; text.size() > text_step; text.remove_prefix(text_step)) {
    hash = fold_words(load<std::uint64_t>(text.data()), load<std::uint64_t>(text.data(), 1) ^ hash);
  }
  const uint128 last = leading_bytes(text.data(), text.size());
  return fold_words(static_cast<std::uint64_t>(last), static_cast<std::uint64_t>(last >> 64) ^ hash);
}

inline bool same_bytes(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  if (left.size() > text_step) return left == right;
  return leading_bytes(left.data(), left.size()) == leading_bytes(right.data(), left.size());
}

/// Negative, zero or positive, in the order of unsigned bytes.
inline int compare_bytes(std::string_view left, std::string_view right) {
  const auto start_of = [](std::string_view text) {
    const auto start = leading_bytes(text.data(), std::min(text.size(), sizeof(std::uint64_t)));
    return __builtin_bswap64(static_cast<std::uint64_t>(start));
  };
  if (start_of(left) != start_of(right)) return start_of(left) < start_of(right) ? -1 : 1;
  return same_bytes(left, right) ? 0 : left.compare(right);
}

}  // namespace sixty::exec
