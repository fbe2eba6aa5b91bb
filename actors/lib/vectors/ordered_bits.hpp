#pragma once

#include <algorithm>
#include <limits>

#include "messages/base/bytes.hpp"

namespace sixty::vectors {

/// The first eight bytes of a text that has slack, with zeros for any that it lacks, as a number that orders
/// it.
inline std::uint64_t text_prefix(std::string_view text) {
  // Two shifts, since one of 64 bits is undefined and a branch on the size is often guessed wrong.
  const std::size_t half = 4 * std::min<std::size_t>(text.size(), 8);
  const std::uint64_t own = ~(~std::uint64_t{0} << half << half);
  return __builtin_bswap64(load<std::uint64_t>(text.data()) & own);
}

/// A number of as many bits that orders it.
template <class Real>
std::uint64_t ordered_bits(Real number) {
  using bits_type = std::conditional_t<std::is_same_v<Real, double>, std::int64_t, std::int32_t>;
  // Adding zero makes -0.0 into 0.0.
  const auto bits = std::bit_cast<bits_type>(number + Real{0});
  return static_cast<std::make_unsigned_t<bits_type>>(
      bits ^ ((bits < 0 ? -1 : 0) | std::numeric_limits<bits_type>::min()));
}

}  // namespace sixty::vectors
