#include "actors/lib/functions/mask_kernels.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::functions {

const mask_byte* uniform_mask(bool is_set) {
  using padded_mask = std::array<mask_byte, vectors::chunk_rows + byte_buffer::slack>;
  static constexpr padded_mask zeros{};
  static constexpr auto ones = [] {
    padded_mask made{};
    made.fill(1);
    return made;
  }();
  return is_set ? ones.data() : zeros.data();
}

mask_byte* copy_mask(const mask_byte* from, std::size_t rows, byte_buffer& into) {
  auto* copy = vectors::array_in<mask_byte>(into, rows);
  std::memcpy(copy, from, rows);
  return copy;
}

std::size_t count_set(const mask_byte* mask, std::size_t rows) {
  return vectors::vectorized([=] {
    std::uint16_t total = 0;
    for (std::size_t row = 0; row < rows; ++row) total += mask[row];
    return total;
  });
}

void set_where(mask_byte* mask, const mask_byte* other, std::size_t rows) {
  vectors::vectorized([=] {
    for (std::size_t row = 0; row < rows; ++row) mask[row] |= other[row];
  });
}

void clear_where(mask_byte* mask, const mask_byte* other, std::size_t rows) {
  vectors::vectorized([=] {
    for (std::size_t row = 0; row < rows; ++row) mask[row] &= ~other[row];
  });
}

void keep_where(mask_byte* mask, const column& truth, bool wanted, std::size_t rows) {
  const mask_byte flip = wanted ? 0 : 1;
  vectors::vectorized([=, holds = truth.as<mask_byte>()] {
    for (std::size_t row = 0; row < rows; ++row) mask[row] &= holds[row] ^ flip;
  });
  if (truth.nulls != nullptr) clear_where(mask, truth.nulls, rows);
}

column truth_of(const mask_byte* holds, const mask_byte* nulls) {
  return {.held = layout::u8, .values = holds, .nulls = nulls, .range = vectors::value_range{0, 1}};
}

column as_truth(const column& condition, std::size_t rows, vectors::column_buffer& into) {
  if (condition.is_constant) {
    const bool is_null = condition.nulls != nullptr && condition.nulls[0] != 0;
    return truth_of(uniform_mask(bounds_of(condition).least != 0), is_null ? uniform_mask(true) : nullptr);
  }
  if (condition.is_flat()) return vectors::with_layout(condition, rows, layout::u8, into.values);
  column flat = vectors::flatten(condition, rows, into);
  if (flat.held == layout::u8) return flat;
  const byte_buffer wide = std::exchange(into.values, {});
  return vectors::with_layout(flat, rows, layout::u8, into.values);
}

std::optional<bool> range_test::verdict(values::exact_range bounds) const {
  if (std::max(within.least, bounds.least) > std::min(within.greatest, bounds.greatest)) return is_inverted;
  if (within.holds(bounds.least) && within.holds(bounds.greatest)) return !is_inverted;
  return std::nullopt;
}

const mask_byte* range_test::apply(const column& integers, std::size_t rows, byte_buffer& into) const {
  const values::exact_range bounds = bounds_of(integers);
  if (const auto known = verdict(bounds)) return uniform_mask(*known);
  auto* holds = vectors::array_in<mask_byte>(into, rows);
  vectors::with_integer_type(integers.held, [&]<class T>(T) {
    using wrapping = std::make_unsigned_t<T>;
    const int128 lowest = std::max({within.least, bounds.least, int128{std::numeric_limits<T>::min()}});
    const int128 highest =
        std::min({within.greatest, bounds.greatest, int128{std::numeric_limits<T>::max()}});
    // Below the range, the difference wraps round to above it. The sign bit turns that into one signed test.
    using ordered = std::make_signed_t<T>;
    constexpr auto sign = static_cast<wrapping>(wrapping{1} << (8 * sizeof(T) - 1));
    const auto first = static_cast<wrapping>(static_cast<wrapping>(lowest) ^ sign);
    const auto last = static_cast<ordered>(static_cast<wrapping>(highest) - first);
    const mask_byte flip = is_inverted ? 0 : 1;
    const mask_byte is_empty = lowest > highest ? 1 : 0;
    vectors::vectorized([=, given = integers.as<wrapping>()] {
      for (std::size_t row = 0; row < rows; ++row) {
        holds[row] =
            (static_cast<mask_byte>(static_cast<ordered>(given[row] - first) > last) | is_empty) ^ flip;
      }
    });
  });
  return holds;
}

values::exact_range bounds_of(const column& integers) {
  if (integers.is_constant) {
    const int128 only = vectors::with_integer_type(
        integers.held, [&]<class T>(T) -> int128 { return load<T>(integers.values); });
    return {only, only};
  }
  const auto range = vectors::range_of(integers);
  if (!range) return any_integer;
  if (range->least > range->greatest) return {0, 0};
  return {range->least, range->greatest};
}

}  // namespace sixty::functions
