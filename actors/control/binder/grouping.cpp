#include "actors/control/binder/grouping.hpp"

#include <algorithm>

#include "messages/base/words.hpp"

namespace sixty {
namespace {

sql_type sum_type(const sql_type& summed) {
  if (summed.is_float()) return sql_type::of(type_id::float_);
  if (summed.is_money()) return sql_type::of(type_id::money);
  if (summed.is_integer()) return sql_type::of(std::max(summed.id, type_id::int_));
  return sql_type::decimal(sql_type::max_precision, summed.scale);
}

}  // namespace

bool is_aggregate(const tsql::expression& expression) {
  return expression.kind == tsql::expression_kind::call &&
         std::ranges::any_of(std::array{"COUNT", "COUNT_BIG", "SUM", "AVG", "MIN", "MAX"},
                             [&](auto name) { return same_word(expression.text, name); });
}

void grouping::add_key(scalar key) {
  const column_id id = types_.column_for(key, inputs_);
  if (std::ranges::find(node_.keys, id) != node_.keys.end()) return;
  node_.keys.push_back(id);
  keys_.emplace_back(std::move(key), id);
}

scalar grouping::add_call(aggregate_function function, column_id argument, bool distinct,
                          const sql_type& type) {
  for (const auto& call : node_.calls) {
    if (call.function == function && call.argument == argument && call.distinct == distinct) {
      return types_.reference(call.result);
    }
  }
  node_.calls.push_back({function, argument, distinct, types_.add(type)});
  return types_.reference(node_.calls.back().result);
}

scalar grouping::add_sum(const tsql::expression& call, column_id argument, bool is_average) {
  const sql_type given = types_[argument];
  if (!given.is_number() || given.id == type_id::bit) {
    tsql::fail_at(call.where, errc::bad_operand, "The type {} is invalid for {}.", name_of(given.id),
                  ascii_upper(call.text));
  }
  const sql_type wide = given.is_float()            ? sql_type::of(type_id::float_)
                        : given.id <= type_id::int_ ? sql_type::of(type_id::bigint)
                                                    : sql_type::decimal(sql_type::max_precision, given.scale);
  scalar sum = add_call(aggregate_function::sum, argument, call.distinct, wide);
  sql_type result = sum_type(given);
  if (!is_average) {
    return make_call(operation::cast, result, list_of(std::move(sum)));  // Which checks the range.
  }

  // A group with no values has a NULL sum, so this never divides by zero.
  scalar count = add_call(aggregate_function::count, argument, call.distinct, sql_type::of(type_id::bigint));
  if (result.is_float()) count = make_cast(std::move(count), result);
  if (result.id == type_id::decimal) result.scale = std::max<std::uint8_t>(result.scale, 6);
  return make_call(operation::divide, result, list_of(std::move(sum), std::move(count)));
}

scalar grouping::add_aggregate(const tsql::expression& call, std::optional<scalar> argument) {
  const std::string name = ascii_upper(call.text);
  const collation_source collated_by = argument ? argument->collated_by : collation_source::literal;
  const column_id id = argument ? types_.column_for(std::move(*argument), inputs_) : 0;
  if (name.starts_with("COUNT")) {
    scalar count = add_call(argument ? aggregate_function::count : aggregate_function::count_rows, id,
                            call.distinct, sql_type::of(type_id::bigint));
    return make_cast(std::move(count), sql_type::of(name == "COUNT" ? type_id::int_ : type_id::bigint));
  }
  if (name == "SUM" || name == "AVG") return add_sum(call, id, name == "AVG");
  const sql_type type = types_[id];
  scalar extreme =
      add_call(name == "MIN" ? aggregate_function::min : aggregate_function::max, id, false, type);
  extreme.collated_by = collated_by;
  return extreme;
}

scalar grouping::over_groups(scalar expression, const std::function<void(column_id)>& on_ungrouped) const {
  for (const auto& [key, id] : keys_) {
    // A collation that was put on the whole key changes how it compares, and not which value it is.
    scalar bare = expression.size == key.size ? expression : scalar();
    bare.type.rules = key.type.rules;
    bare.collated_by = key.collated_by;
    if (bare != key) continue;
    scalar reference = make_column(id, expression.type);
    reference.collated_by = expression.collated_by;
    return reference;
  }
  if (expression.is_column() &&
      std::ranges::find(node_.calls, expression.column, &aggregate_call::result) == node_.calls.end()) {
    on_ungrouped(expression.column);
  }
  for (auto& operand : expression.operands) operand = over_groups(std::move(operand), on_ungrouped);
  return expression;
}

relation_ptr grouping::apply(relation_ptr input) const {
  return make_relation(node_, {with_computed(std::move(input), inputs_)});
}

}  // namespace sixty
