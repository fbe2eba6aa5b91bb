#include "actors/lib/sql/optimizer/narrowing.hpp"

#include <cmath>

#include "actors/lib/values/convert.hpp"

namespace sixty::sql::optimizer {
namespace {

/// The most that the engine holds in 64 bits.
constexpr int narrow_digits = 18;
/// A sum's operands get a digit less. This is short of 17 nines by far more than the error of a double.
constexpr double largest_size = 9e16;

sql_type narrow_type(const scalar& like) { return sql_type::decimal(narrow_digits, like.type.scale); }
bool is_wide(const sql_type& type) { return type.held_as() == layout::i128; }

}  // namespace

std::optional<narrowing::bounded> narrowing::narrowed_arithmetic(const scalar& call) const {
  auto left = narrowed(call.operands[0]);
  auto right = narrowed(call.operands[1]);
  if (!left || !right) return std::nullopt;
  const int left_scale = left->value.type.scale;
  const int right_scale = right->value.type.scale;
  const bool is_product = call.called == operation::multiply;
  const int scale = is_product ? left_scale + right_scale : std::max(left_scale, right_scale);
  const double size = is_product ? left->size * right->size
                                 : left->size * std::pow(10, scale - left_scale) +
                                       right->size * std::pow(10, scale - right_scale);
  // With any other scale, T-SQL has rounded.
  if (scale != call.type.scale || size > largest_size) return std::nullopt;
  return bounded{
      make_call(call.called, narrow_type(call), list_of(std::move(left->value), std::move(right->value))),
      size};
}

std::optional<narrowing::bounded> narrowing::narrowed_choice(const scalar& choice) const {
  bounded whole{choice};
  whole.value.type = narrow_type(choice);
  for (std::size_t i = 0; i < choice.operands.size(); ++i) {
    if (i % 2 == 0 && i + 1 < choice.operands.size()) continue;
    auto result = narrowed(choice.operands[i]);
    if (!result || result->size > largest_size) return std::nullopt;
    whole.value.operands[i] = make_cast(std::move(result->value), whole.value.type);
    whole.size = std::max(whole.size, result->size);
  }
  return whole;
}

std::optional<narrowing::bounded> narrowing::narrowed(const scalar& expression) const {
  const sql_type& type = expression.type;
  if (type.id != type_id::decimal || type.scale >= narrow_digits) return std::nullopt;
  if (const double size = std::abs(static_cast<double>(expression.constant.exact));
      expression.is_constant()) {
    return size > largest_size
               ? std::nullopt
               : std::optional(bounded{make_constant(expression.constant, narrow_type(expression)), size});
  }
  std::optional<bounded> found;
  if (expression.is_call(operation::add) || expression.is_call(operation::subtract) ||
      expression.is_call(operation::multiply)) {
    found = narrowed_arithmetic(expression);
  } else if (expression.kind == scalar_kind::choice) {
    found = narrowed_choice(expression);
  } else if (expression.is_call(operation::cast) && expression.operands[0].type.scale == type.scale &&
             values::keeps_every_value(expression.operands[0].type, type)) {
    found = narrowed(expression.operands[0]);
  }
  if (found || is_wide(type)) return found;
  return bounded{expression, facts_.greatest_size(expression).value_or(std::pow(10, type.precision))};
}

relation_ptr narrowing::compute(op::compute wide, relation_ptr input) {
  op::compute narrow;
  for (auto& [id, expression] : wide.columns) {
    auto found = is_wide(expression.type) && !expression.is_constant() ? narrowed(expression) : std::nullopt;
    if (!found) continue;
    const column_id twin = narrow_of_[id] = types_.add(found->value.type, types_.name_of(id));
    narrow.columns.emplace_back(twin, std::move(found->value));
    expression = make_cast(types_.reference(twin), expression.type);
  }
  return make_relation(std::move(wide), {with_computed(std::move(input), std::move(narrow))});
}

void narrowing::use_in_sums(op::aggregate& aggregate, const relation& input) const {
  for (auto& call : aggregate.calls) {
    const auto twin =
        call.function == aggregate_function::sum ? narrow_of_.find(call.arguments[0]) : narrow_of_.end();
    if (twin != narrow_of_.end() && input.columns.contains(twin->second)) call.arguments[0] = twin->second;
  }
}

}  // namespace sixty::sql::optimizer
