#include <algorithm>

#include "actors/lib/functions/float_kernels.hpp"
#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/values/calendar.hpp"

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

/// A datetime plus or minus another, which is nearly always a constant number of whole days.
std::optional<column> move_by_days(const number_call& c) {
  if (!c.operands[1].is_constant) return std::nullopt;
  const int128 shift = bounds_of(c.operands[1]).least - values::base_date_ticks;
  if (shift % values::ticks_per_day != 0) return std::nullopt;
  const exact_column given{bounds_of(c.operands[0]), c.operands[0].held, c.operands[0].values};
  exact_column moved = c.math.combine(c.call.called, given, exactly(shift));
  const auto is_valid = [&](int128 ticks) {
    return ticks >= 0 && ticks < INT64_MAX / 2 &&
           values::from_moment({static_cast<std::int64_t>(ticks)}, c.call.type);
  };
  if (!is_valid(moved.bounds.least) || !is_valid(moved.bounds.greatest)) c.math.measure(moved);
  if (!is_valid(moved.bounds.least) || !is_valid(moved.bounds.greatest)) return std::nullopt;
  return c.math.finish(moved, sql_type::of(type_id::bigint));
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
  if ((expression.is_call(operation::add) || expression.is_call(operation::subtract)) &&
      expression.type.counts_days() && expression.operands[0].type == expression.type) {
    return make_number_kernel(expression, move_by_days);
  }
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
