#pragma once

#include "actors/lib/functions/mask_kernels.hpp"
#include "actors/lib/functions/vector_kernel.hpp"

// The kernels that the evaluator has besides those for text and conversions.
namespace sixty::functions {

/// Comparisons, `same`, NOT, IS NULL, IN with a list of constants, and an AND of two bounds on one integer.
chosen_kernel choose_comparison_kernel(const scalar& expression);
/// Arithmetic, bit operators, and casts from one number to another.
chosen_kernel choose_arithmetic_kernel(const scalar& expression);
/// The mathematical and bit functions.
chosen_kernel choose_math_kernel(const scalar& expression);

std::unique_ptr<vector_kernel> make_list_kernel(const scalar& in_list);
std::unique_ptr<vector_kernel> make_lookup_kernel(const scalar& lookup);
/// For a call of a user's function.
std::unique_ptr<vector_kernel> make_routine_kernel(const scalar& call);
/// For any other call. It works out one row at a time.
std::unique_ptr<vector_kernel> make_row_kernel(const scalar& call);

/// With the expression's own operands.
chosen_kernel on_own_operands(std::unique_ptr<vector_kernel> kernel, const scalar& expression);

struct bounded_operand {
  const scalar* tested = nullptr;
  range_test test;
};

/// If the condition compares an integer with constants that are not NULL, and with nothing else.
std::optional<bounded_operand> as_range_test(const scalar& condition);

}  // namespace sixty::functions
