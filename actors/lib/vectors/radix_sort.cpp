#include "actors/lib/vectors/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::vectors {
namespace {

using word = std::uint64_t;

constexpr int widest_digit = 11;
constexpr std::size_t most_for_scalar_counting = 6;
constexpr std::size_t most_for_counting = 40;
/// More words than this are first split by their highest digit, so that the other passes stay in the cache.
constexpr std::size_t most_in_cache = 60'000;
/// With this many bits more than it takes to count the words, few of them are still tied.
constexpr int surplus_bits = 4;

/// No two are equal, so each one's place is the number of smaller ones. That takes no branch.
void sort_by_counting(word* words, word* spare, std::size_t count) {
  const auto place_each = [=] {
    for (std::size_t i = 0; i < count; ++i) {
      const auto own = static_cast<std::int64_t>(words[i]);
      std::size_t smaller = 0;
      for (std::size_t k = 0; k < count; ++k) smaller += static_cast<std::int64_t>(words[k]) < own ? 1 : 0;
      spare[smaller] = words[i];
    }
    std::copy_n(spare, count, words);
  };
  if (count <= most_for_scalar_counting) return place_each();
  vectorized(place_each);
}

/// Orders them by one digit, and keeps the order of those that agree on it.
void deal(const word* __restrict from, word* __restrict to, std::size_t count, int shift, int bits) {
  std::array<std::uint32_t, 1U << widest_digit> next;  // NOLINT(*-member-init): only a part is used.
  const word mask = (word{1} << bits) - 1;
  std::fill_n(next.begin(), mask + 1, 0);
  vectorized([=, next = next.data()] {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) ++next[from[i] >> shift & mask];
    std::exclusive_scan(next, next + mask + 1, next, 0U);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) to[next[from[i] >> shift & mask]++] = from[i];
  });
}

int highest_varying_bit(const word* words, std::size_t count) {
  return vectorized([=] {
    word varying = 0;
    for (std::size_t i = 0; i < count; ++i) varying |= words[i] ^ words[0];
    return static_cast<int>(std::bit_width(varying));
  });
}

}  // namespace

void radix_sort(const std::function<void()>& check, std::span<word> words, word* spare, int place_bits) {
  const std::size_t count = words.size();
  if (count <= most_for_counting) return sort_by_counting(words.data(), spare, count);
  if (std::ranges::is_sorted(words)) return;
  check();

  const int top = highest_varying_bit(words.data(), count);
  const int width = top - place_bits;
  const auto count_bits = static_cast<int>(std::bit_width(count));
  const int widest = std::min(count_bits, widest_digit);
  const int passes =
      count > most_in_cache ? 1 : (std::min(width, count_bits + surplus_bits) + widest - 1) / widest;
  const int sorted_bits = std::min(width, passes * widest);
  const int digit = (sorted_bits + passes - 1) / passes;
  const int lowest = top - sorted_bits;

  word* from = words.data();
  word* to = spare;
  for (int shift = lowest; shift < top; shift += digit) {
    deal(from, to, count, shift, digit);
    std::swap(from, to);
  }
  if (from == spare) std::copy_n(spare, count, words.data());
  if (lowest == place_bits) return;

  const word least_difference = word{1} << lowest;
  for (std::size_t end = 1; end < count; ++end) {
    if ((words[end] ^ words[end - 1]) >= least_difference) continue;
    const std::size_t begin = end - 1;
    while (end < count && (words[end] ^ words[begin]) < least_difference) ++end;
    radix_sort(check, words.subspan(begin, end - begin), spare, place_bits);
  }
}

}  // namespace sixty::vectors
