#include "actors/lib/functions/expression_facts.hpp"

#include <algorithm>
#include <cmath>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/expression_bounds.hpp"
#include "actors/lib/functions/operations.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/convert.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

bool is_named(const scalar& call, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, call.function) != names.end();
}

/// For a call whose errors depend only on its types and on the operands at those places.
bool can_fail_by(const scalar& call, std::initializer_list<std::size_t> deciding) {
  std::vector<value> sample;
  for (const scalar& operand : call.operands) {
    if (operand.is_constant() && operand.constant.null) return false;
    if (!operand.is_constant() && std::ranges::find(deciding, sample.size()) != deciding.end()) return true;
    const int128 any = operand.type.is_temporal() ? *values::from_moment({}, operand.type) : 1;
    sample.push_back(operand.is_constant() ? operand.constant : value::of_exact(any));
  }
  value out = value::of_exact(0);
  return attempt([&] { make_kernel(signature_of(call))(sample, out); }).has_value();
}

bool can_overflow(const scalar& call) {
  const auto bounds = unchecked_bounds(call);
  const values::exact_range allowed = values::range_of(call.type);
  return !bounds || !allowed.holds(bounds->least) || !allowed.holds(bounds->greatest);
}

bool can_cast_fail(const scalar& call) {
  const sql_type& from = call.operands[0].type;
  const sql_type& to = call.type;
  const bool has_style = call.operands.size() > 1;
  if (from.is_text() && to.is_text()) return false;
  if (from.is_number() && to.is_number()) {
    if (to.id == type_id::bit) return false;
    if (to.is_float()) return from.id == type_id::float_ && to.id == type_id::real;
    return from.is_float() || can_overflow(call);
  }
  if (from.is_temporal() && to.is_text()) {
    // The Hijri calendar has no early dates.
    return has_style && (call.operands[1].constant.exact >= 130 || can_fail_by(call, {1}));
  }
  if (has_style) return true;
  if (from.is_exact() && to.is_text())
    return !to.is_max() && to.length < from.precision + (from.is_whole() ? 1 : 3);
  if (from.is_temporal() && to.id == type_id::date) return from.id == type_id::time;
  return !values::keeps_every_value(from, to);
}

bool can_float_arithmetic_fail(const scalar& call) {
  const auto is_between = [&](std::size_t i, double least, double greatest) {
    const double size = std::abs(call.operands[i].constant.real);
    return call.operands[i].is_constant() && size >= least && size <= greatest;
  };
  if (call.called == operation::negate) return false;
  if (call.called == operation::divide) return !is_between(1, 1, HUGE_VAL);
  // Adding this much to the greatest real leaves it as it is.
  const double harmless = call.called == operation::multiply ? 1 : 1e20;
  return !is_between(0, 0, harmless) && !is_between(1, 0, harmless);
}

bool can_date_function_fail(const scalar& call) {
  if (is_named(call, {"YEAR", "MONTH", "DAY"})) return can_fail_by(call, {});
  if (is_named(call, {"DATEPART", "DATENAME"})) return can_fail_by(call, {0, 2});
  if (call.function == "EOMONTH") return call.operands.size() > 1 || can_fail_by(call, {});
  if (!is_named(call, {"DATEDIFF", "DATEDIFF_BIG", "DATETRUNC"}) || can_fail_by(call, {0})) return true;
  const int128 part = call.operands[0].constant.exact;
  if (call.function == "DATEDIFF") return part > find_date_part("hour");
  if (call.function == "DATEDIFF_BIG") return part > find_date_part("microsecond");
  return call.type.id == type_id::datetimeoffset || part == find_date_part("week") ||
         part == find_date_part("iso_week");
}

bool can_builtin_fail(const scalar& call) {
  if (std::ranges::any_of(call.operands, &sql_type::is_variant, &scalar::type)) return true;
  if (is_named(call, {"ASCII",       "ATAN",       "BIT_COUNT",     "CHAR",       "CHARINDEX", "COS",
                      "DATALENGTH",  "DIFFERENCE", "ISNUMERIC",     "LEFT_SHIFT", "LEN",       "LOWER",
                      "LTRIM",       "NCHAR",      "PARSENAME",     "PATINDEX",   "QUOTENAME", "REVERSE",
                      "RIGHT_SHIFT", "RTRIM",      "SIGN",          "SIN",        "SOUNDEX",   "TRIM",
                      "UNICODE",     "UPPER",      "combined_hash", "key_hash",   "name_key"})) {
    return call.function == "SIGN" && call.type.scale == call.type.precision && call.type.is_exact();
  }
  if (is_named(call, {"LEFT", "RIGHT"})) return can_fail_by(call, {1});
  if (call.function == "SUBSTRING") return can_fail_by(call, {2});
  if (call.function == "HASHBYTES") return can_fail_by(call, {0});
  if (call.function == "TRANSLATE") return can_fail_by(call, {1, 2});
  if (call.function == "REPLACE")
    return std::ranges::any_of(call.operands, &sql_type::is_max, &scalar::type) ||
           !call.operands[2].is_constant() || call.operands[2].constant.bytes.size() > kibibyte;
  if (call.function == "ABS") return call.type.is_exact() && call.type.id != type_id::decimal;
  if (is_named(call, {"FLOOR", "CEILING"})) return call.type.is_money();
  return can_date_function_fail(call);
}

bool may_loop(const scalar& expression) {
  return may_loop_itself(expression) || std::ranges::any_of(expression.operands, may_loop);
}

std::uint32_t cost_of_call(const scalar& call) {
  const bool is_on_numbers =
      call.type.is_number() && std::ranges::all_of(call.operands, &sql_type::is_number, &scalar::type);
  if (call.called == operation::routine) return 500;
  if (!is_on_numbers) return 100;
  if (is_one_of(call.called, operation::divide, operation::modulo)) return 10;
  if (call.called != operation::builtin || is_named(call, {"ABS", "SIGN", "SQUARE"})) return 2;
  return is_named(call, {"FLOOR", "CEILING", "ROUND"}) ? 10 : 80;
}

}  // namespace

bool can_fail_itself(const scalar& expression) {
  if (expression.kind != scalar_kind::call) return false;
  switch (expression.called) {
    case operation::comparison_key:
    case operation::total_order_key:
    case operation::bit_and:
    case operation::bit_or:
    case operation::bit_xor:
    case operation::new_guid: return false;
    case operation::cast: return can_cast_fail(expression);
    case operation::try_cast:
      return expression.operands.size() > 1 &&
             (!expression.operands[0].type.is_text() || can_fail_by(expression, {1}));
    case operation::store: return !values::keeps_every_value(expression.operands[0].type, expression.type);
    case operation::concatenate:
      return std::ranges::any_of(expression.operands, &sql_type::is_max, &scalar::type);
    case operation::like: return expression.operands.size() > 2 && can_fail_by(expression, {2});
    case operation::next_round: return true;
    case operation::routine:
      return may_loop_itself(expression) ||
             std::ranges::any_of(*expression.routine.steps, can_fail, &routine_step::given);
    case operation::builtin: return can_builtin_fail(expression);
    default:
      if (expression.type.is_float()) return can_float_arithmetic_fail(expression);
      return !expression.type.is_exact() || can_overflow(expression);
  }
}

bool can_fail(const scalar& expression) {
  return !expression.is_constant() &&
         (can_fail_itself(expression) || std::ranges::any_of(expression.operands, can_fail));
}

bool is_volatile(const scalar& expression) {
  return is_volatile_itself(expression) || std::ranges::any_of(expression.operands, is_volatile);
}

bool is_volatile_itself(const scalar& expression) {
  return expression.is_call(operation::new_guid) ||
         (expression.is_call(operation::routine) &&
          std::ranges::any_of(*expression.routine.steps, is_volatile, &routine_step::given));
}

bool may_loop_itself(const scalar& expression) {
  if (!expression.is_call(operation::routine)) return false;
  for (std::size_t place = 0; const routine_step& step : *expression.routine.steps) {
    if ((step.what == routine_step::kind::jump_unless && step.target <= place) || may_loop(step.given))
      return true;
    ++place;
  }
  return false;
}

std::uint32_t own_cost(const scalar& expression) {
  switch (expression.kind) {
    case scalar_kind::column:
    case scalar_kind::constant: return 0;
    case scalar_kind::call: return cost_of_call(expression);
    case scalar_kind::lookup: return 100;
    case scalar_kind::choice:
    case scalar_kind::coalesce:
      return expression.operands.size() * (expression.type.held_as() == layout::bytes ? 5 : 1);
    case scalar_kind::comparison:
    case scalar_kind::same: return expression.operands[0].type.held_as() == layout::bytes ? 30 : 1;
    case scalar_kind::in_list:
      return expression.operands[0].type.held_as() == layout::bytes
                 ? 60
                 : std::min<std::size_t>(expression.operands.size(), 10);
    default: return 1;
  }
}

}  // namespace sixty::functions
