#pragma once

#include <functional>

#include "actors/lib/functions/exact_kernels.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::functions {

/// A call on numbers, as it is worked out for one chunk.
struct number_call {
  const scalar& call;
  std::span<const column> operands;
  exact_math& math;

  const sql_type& type(std::size_t i) const { return call.operands[i].type; }
  exact_column exact(std::size_t i) const { return exact_math::given(operands[i], type(i)); }
  /// An operand of any type of number, as the nearest doubles.
  const double* doubles(std::size_t i) const;
  const double* doubles(exact_column number, int scale) const;
  /// The units of doubles at a scale. Nothing if some are too large to be worked out quickly.
  std::optional<exact_column> units(const double* numbers, int scale, values::rounding mode) const;
  /// What `compute` gives for each row's number, even for rows that are NULL.
  template <class Compute>
  const double* for_each_row(Compute compute) const {
    auto* __restrict results = math.make_array<double>();
    vectors::vectorized([=, rows = math.rows()] {
      for (std::size_t row = 0; row < rows; ++row) results[row] = compute(row);
    });
    return results;
  }
  bool is_null(std::size_t row) const { return math.nulls() != nullptr && math.nulls()[row] != 0; }

  // Each casts to the call's type, and gives nothing if that fails for some row.
  std::optional<column> give(const exact_column& units) const;
  std::optional<column> give(const double* numbers) const;
};

/// Gives nothing if a row may be an error or needs rare care. The code for single rows then takes the chunk,
/// so it alone words the errors.
using number_function = std::function<std::optional<column>(const number_call&)>;

chosen_kernel make_number_kernel(const scalar& call, number_function compute);

}  // namespace sixty::functions
