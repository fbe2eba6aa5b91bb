#include <algorithm>

#include "actors/lib/functions/float_kernels.hpp"
#include "actors/lib/functions/number_kernels.hpp"

namespace sixty::functions {
namespace {

using values::rounding;

std::optional<column> float_arithmetic(const number_call& c) {
  const double* left = c.doubles(0);
  const double* right = c.doubles(1);
  switch (c.call.called) {
    case operation::add:
      return c.give(c.for_each_row([=](std::size_t row) { return left[row] + right[row]; }));
    case operation::subtract:
      return c.give(c.for_each_row([=](std::size_t row) { return left[row] - right[row]; }));
    case operation::multiply:
      return c.give(c.for_each_row([=](std::size_t row) { return left[row] * right[row]; }));
    default: return c.give(c.for_each_row([=](std::size_t row) { return left[row] / right[row]; }));
  }
}

std::optional<column> exact_arithmetic(const number_call& c) {
  exact_math& math = c.math;
  const int scale = c.call.type.scale;
  const int left_scale = c.type(0).scale;
  const int right_scale = c.type(1).scale;
  const auto at_scale = [&](std::size_t i, int wanted) {
    return math.shifted(c.exact(i), wanted - c.type(i).scale);
  };
  switch (c.call.called) {
    case operation::multiply:
      return c.give(math.shifted(math.multiply(c.exact(0), c.exact(1)), scale - left_scale - right_scale));
    case operation::divide:
      return c.give(math.quotient(
          math.shifted(c.exact(0), scale + right_scale - left_scale, rounding::toward_zero), c.exact(1)));
    case operation::modulo: return c.give(math.remainder(at_scale(0, scale), at_scale(1, scale)));
    default: {
      const int common = std::max(left_scale, right_scale);
      return c.give(math.shifted(math.combine(c.call.called, at_scale(0, common), at_scale(1, common)),
                                 scale - common));
    }
  }
}

std::optional<column> negate(const number_call& c) {
  if (c.call.type.is_exact()) return c.give(c.math.subtract(exactly(0), c.exact(0)));
  return c.give(c.for_each_row([given = c.doubles(0)](std::size_t row) { return 0 - given[row]; }));
}

std::optional<column> cast(const number_call& c) {
  const sql_type& from = c.type(0);
  const sql_type& to = c.call.type;
  if (from.is_float() || to.is_float()) return c.give(c.doubles(0));
  if (to.id == type_id::bit) return c.give(c.math.indicator(c.exact(0), {{0, 0}, true}));
  const auto mode =
      to.is_integer() && !from.is_money() ? rounding::toward_zero : rounding::half_away_from_zero;
  return c.give(c.math.shifted(c.exact(0), to.scale - from.scale, mode));
}

}  // namespace

chosen_kernel choose_arithmetic_kernel(const scalar& expression) {
  if (expression.kind != scalar_kind::call || !expression.type.is_number() ||
      !std::ranges::all_of(expression.operands, &sql_type::is_number, &scalar::type)) {
    return {};
  }
  switch (expression.called) {
    case operation::cast:
    case operation::try_cast: return make_number_kernel(expression, cast);
    case operation::negate: return make_number_kernel(expression, negate);
    case operation::add:
    case operation::subtract:
    case operation::multiply:
    case operation::divide:
    case operation::modulo:
    case operation::bit_and:
    case operation::bit_or:
    case operation::bit_xor:
      return make_number_kernel(expression, expression.type.is_float() ? float_arithmetic : exact_arithmetic);
    default: return {};
  }
}

}  // namespace sixty::functions
