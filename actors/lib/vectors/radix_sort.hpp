#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace sixty::vectors {

/// A word to be sorted has no more bits, since AVX2 compares only signed numbers.
inline constexpr int sort_word_bits = 63;

/// It calls `check` now and then. Each word has its own place among them in its lowest `place_bits`. `spare`
/// has room for as many words.
void radix_sort(const std::function<void()>& check, std::span<std::uint64_t> words, std::uint64_t* spare,
                int place_bits);

}  // namespace sixty::vectors
