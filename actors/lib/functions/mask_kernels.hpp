#pragma once

#include "actors/lib/values/decimal.hpp"
#include "actors/lib/vectors/buffers.hpp"

// A mask is a byte for each of up to `chunk_rows` rows, which is 0 or 1. A truth is a flat `u8` column of
// them.
namespace sixty::functions {

using vectors::column;
using mask_byte = std::uint8_t;

/// A mask that is never freed.
const mask_byte* uniform_mask(bool is_set);
mask_byte* copy_mask(const mask_byte* from, std::size_t rows, byte_buffer& into);
std::size_t count_set(const mask_byte* mask, std::size_t rows);
void set_where(mask_byte* mask, const mask_byte* other, std::size_t rows);
void clear_where(mask_byte* mask, const mask_byte* other, std::size_t rows);
/// Clears the rows for which a truth is NULL or is not `wanted`.
void keep_where(mask_byte* mask, const column& truth, bool wanted, std::size_t rows);

column truth_of(const mask_byte* holds, const mask_byte* nulls);
/// A condition's column, of any form, as a truth.
column as_truth(const column& condition, std::size_t rows, vectors::column_buffer& into);

/// Holds for the integers within a range, or for those outside it.
struct range_test {
  values::exact_range within;
  bool is_inverted = false;

  /// What it gives for all within `bounds`, if that is the same.
  std::optional<bool> verdict(values::exact_range bounds) const;
  /// Of a flat or constant column, whose NULLs it ignores.
  const mask_byte* apply(const column& integers, std::size_t rows, byte_buffer& into) const;
};

inline constexpr int128 greatest_int128 = static_cast<int128>(~uint128{} >> 1);
inline constexpr values::exact_range any_integer{-greatest_int128, greatest_int128};

/// What is known without a pass over the values. A constant has to have been fetched.
values::exact_range bounds_of(const column& integers);

}  // namespace sixty::functions
