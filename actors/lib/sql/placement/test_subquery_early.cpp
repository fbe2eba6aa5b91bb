#include "actors/lib/sql/placement/test_subquery_early.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"

namespace sixty::sql::placer {

relation_ptr test_subquery_early(const planning& context, const relation_ptr& node) {
  constexpr double least_rows = 100'000;
  const auto* filter = node->as<op::filter>();
  const auto* join = filter != nullptr ? node->inputs[0]->as<op::join>() : nullptr;
  if (join == nullptr || join->kind != op::join_kind::single || !join->conditions.empty() ||
      !node->outer.empty())
    return node;
  const relation_ptr& outer = node->inputs[0]->inputs[0];
  if (outer->size < 3 || context.guess.rows_of(outer) < least_rows) return node;

  column_types& types = context.types;
  const relation_ptr subquery = readable_again(node->inputs[0]->inputs[1], types);
  const scalar count = types.reference(types.add(sql_type::of(type_id::bigint)));
  op::aggregate totals{.calls = {{.result = count.column}}};
  const auto only_value = [&](scalar column) {
    if (!subquery->columns.contains(column.column)) return column;
    totals.calls.push_back({.function = aggregate_function::min,
                            .arguments = {column.column},
                            .result = types.add(types[column.column])});
    column.column = totals.calls.back().result;
    return column;
  };
  scalar has_several = make_condition(scalar_kind::comparison, {count, make_integer(1, type_id::bigint)});
  has_several.compared_by = comparator::greater;
  op::join early;
  for (const auto& condition : filter->conditions) {
    if (!optimizer::is_harmless(condition)) continue;
    early.conditions.push_back(
        make_condition(scalar_kind::choice, {has_several, make_integer(1, type_id::bit),
                                             optimizer::with_columns_replaced(condition, only_value)}));
  }
  if (early.conditions.empty()) return node;
  const relation_ptr fewer =
      make_relation(std::move(early), {outer, make_relation(std::move(totals), {subquery})});
  return optimizer::with_inputs(node, {optimizer::with_inputs(node->inputs[0], {fewer, subquery})});
}

}  // namespace sixty::sql::placer
