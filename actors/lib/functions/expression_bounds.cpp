#include "actors/lib/functions/expression_bounds.hpp"

#include <algorithm>

#include "actors/lib/functions/mask_kernels.hpp"
#include "actors/lib/functions/operations.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

using namespace std::string_view_literals;
using values::exact_range;
using column_ranges = std::span<const std::optional<vectors::value_range>>;

/// Each node of a deep tree may ask about its operands.
constexpr int deepest = 6;

exact_range bounds_in(const scalar& expression, column_ranges ranges, int depth);

std::optional<int128> at_corner(const scalar& call, int128 first, int128 second) {
  const sql_type& from = call.operands[0].type;
  const values::decimal left{first, from.scale};
  const values::decimal right{second, call.operands.back().type.scale};
  const int scale = call.type.scale;
  switch (call.called) {
    case operation::cast:
      return values::rescale(left, scale,
                             call.type.is_integer() && !from.is_money()
                                 ? values::rounding::toward_zero
                                 : values::rounding::half_away_from_zero);
    case operation::negate: return -first;
    case operation::add: return values::add(left, right, scale);
    case operation::subtract: return values::add(left, {-second, right.scale}, scale);
    case operation::multiply: return values::multiply(left, right, scale);
    case operation::divide: return values::divide(left, right, scale);
    default: return std::nullopt;
  }
}

std::optional<exact_range> arithmetic_bounds(const scalar& call, column_ranges ranges, int depth) {
  if (call.type.id == type_id::bit ||
      !std::ranges::all_of(call.operands, &sql_type::is_exact, &scalar::type)) {
    return std::nullopt;
  }
  const exact_range left = bounds_in(call.operands[0], ranges, depth + 1);
  const exact_range right = call.operands.size() > 1 ? bounds_in(call.operands[1], ranges, depth + 1) : left;
  if (is_one_of(call.called, operation::divide, operation::modulo) && right.holds(0)) return std::nullopt;
  if (call.called == operation::modulo) return values::range_of(call.type);
  exact_range found{any_integer.greatest, any_integer.least};
  for (const int128 first : {left.least, left.greatest}) {
    for (const int128 second : {right.least, right.greatest}) {
      const auto corner = at_corner(call, first, second);
      if (!corner) return std::nullopt;
      found = {std::min(found.least, *corner), std::max(found.greatest, *corner)};
    }
  }
  return found;
}

bool is_local_date(const sql_type& type) {
  return type.id == type_id::date || type.counts_days() || type.id == type_id::datetime2;
}

/// Of YEAR, and of a cast from one type of date to another, which never fall as the date rises.
std::optional<exact_range> date_bounds(const scalar& call, column_ranges ranges, int depth) {
  if (call.operands.size() != 1 || !is_local_date(call.operands[0].type) ||
      !(call.called == operation::cast ? is_local_date(call.type) : call.function == "YEAR")) {
    return std::nullopt;
  }
  const exact_range given = bounds_in(call.operands[0], ranges, depth + 1);
  if (given.least == any_integer.least) return std::nullopt;
  const kernel compute = make_kernel(signature_of(call));
  const auto at = [&](int128 end) {
    value out = value::of_exact(0);
    compute(std::array{value::of_exact(end)}, out);
    return out.exact;
  };
  std::optional<exact_range> found;
  attempt([&] { found = {at(given.least), at(given.greatest)}; });
  return found;
}

std::optional<exact_range> call_bounds(const scalar& call, column_ranges ranges, int depth) {
  if (const auto dates = date_bounds(call, ranges, depth)) return dates;
  if (call.called != operation::builtin)
    return call.type.is_exact() ? arithmetic_bounds(call, ranges, depth) : std::nullopt;
  if (call.function == "YEAR") return exact_range{1, 9999};
  if (call.function == "MONTH") return exact_range{1, 12};
  if (call.function == "DAY") return exact_range{1, 31};
  if (is_one_of<std::string_view>(call.function, "LEN"sv, "CHARINDEX"sv, "PATINDEX"sv, "DATALENGTH"sv))
    return exact_range{0, 4 * max_value_size};
  return std::nullopt;
}

/// Of an expression that is held as integers, where it neither is NULL nor fails.
exact_range bounds_in(const scalar& expression, column_ranges ranges, int depth) {
  const exact_range of_type = expression.type.is_exact() ? values::range_of(expression.type) : any_integer;
  if (expression.is_constant()) return {expression.constant.exact, expression.constant.exact};
  std::optional<exact_range> found;
  if (expression.is_column() && expression.column < ranges.size() && ranges[expression.column]) {
    found = {ranges[expression.column]->least, ranges[expression.column]->greatest};
  }
  if (expression.kind == scalar_kind::call && depth < deepest) found = call_bounds(expression, ranges, depth);
  if (!found) return of_type;
  const exact_range both{std::max(found->least, of_type.least), std::min(found->greatest, of_type.greatest)};
  return both.least <= both.greatest ? both : of_type;
}

bool is_null(const scalar& expression) { return expression.is_constant() && expression.constant.null; }

bool may_compare(exact_range left, comparator by, exact_range right, bool wanted) {
  const bool may_be_less = left.least < right.greatest;
  const bool may_be_greater = left.greatest > right.least;
  const bool may_be_equal = left.least <= right.greatest && left.greatest >= right.least;
  const bool holds_if_less =
      is_one_of(by, comparator::less, comparator::less_or_equal, comparator::not_equal);
  const bool holds_if_greater =
      is_one_of(by, comparator::greater, comparator::greater_or_equal, comparator::not_equal);
  const bool holds_if_equal =
      is_one_of(by, comparator::equal, comparator::less_or_equal, comparator::greater_or_equal);
  return (may_be_less && holds_if_less == wanted) || (may_be_greater && holds_if_greater == wanted) ||
         (may_be_equal && holds_if_equal == wanted);
}

bool may_be(const scalar& condition, bool wanted, column_ranges ranges) {
  const std::span<const scalar> parts = condition.operands;
  const auto part_may_be = [&](const scalar& part) { return may_be(part, wanted, ranges); };
  switch (condition.kind) {
    case scalar_kind::constant: return !condition.constant.null && (condition.constant.exact != 0) == wanted;
    case scalar_kind::negation: return may_be(parts[0], !wanted, ranges);
    case scalar_kind::conjunction:
    case scalar_kind::disjunction:
      if ((condition.kind == scalar_kind::conjunction) == wanted)
        return std::ranges::all_of(parts, part_may_be);
      return std::ranges::any_of(parts, part_may_be);
    case scalar_kind::comparison:
    case scalar_kind::in_list: break;
    default: return true;
  }
  if (!vectors::holds_integers(parts[0].type.held_as())) return true;
  const exact_range tested = bounds_in(parts[0], ranges, 0);
  const comparator by = condition.kind == scalar_kind::in_list ? comparator::equal : condition.compared_by;
  const auto member_may_be = [&](const scalar& member) {
    return !is_null(member) && may_compare(tested, by, bounds_in(member, ranges, 0), wanted);
  };
  return wanted ? std::ranges::any_of(parts.subspan(1), member_may_be)
                : std::ranges::all_of(parts.subspan(1), member_may_be);
}

}  // namespace

std::optional<exact_range> unchecked_bounds(const scalar& call) { return arithmetic_bounds(call, {}, 0); }

bool may_hold(const scalar& condition, column_ranges ranges) { return may_be(condition, true, ranges); }

}  // namespace sixty::functions
