#include "actors/lib/sql/optimizer/simplify_outer_join.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/simplify_conditions.hpp"

namespace sixty::sql::optimizer {
namespace {

/// Whether it is NULL whenever all of `nulls` are.
bool is_null_with(const scalar& expression, const column_set& nulls) {
  const auto is_null = [&](const scalar& operand) { return is_null_with(operand, nulls); };
  const auto& operands = expression.operands;
  switch (expression.kind) {
    case scalar_kind::column: return nulls.contains(expression.column);
    case scalar_kind::constant: return expression.constant.null;
    case scalar_kind::call:
      return expression.called != operation::routine && expression.called != operation::new_guid &&
             std::ranges::any_of(operands, is_null);
    case scalar_kind::comparison: return std::ranges::any_of(operands, is_null);
    case scalar_kind::lookup:
    case scalar_kind::in_list:
    case scalar_kind::negation: return is_null(operands[0]);
    case scalar_kind::coalesce:
    case scalar_kind::conjunction:
    case scalar_kind::disjunction: return std::ranges::all_of(operands, is_null);
    case scalar_kind::choice:
      for (std::size_t i = 1; i < operands.size(); i += 2) {
        if (!is_null(operands[i])) return false;
      }
      return is_null(operands.back());
    default: return false;
  }
}

/// Whether it cannot hold when all of `nulls` are NULL.
bool rejects(const scalar& condition, const column_set& nulls) {
  const auto part_rejects = [&](const scalar& part) { return rejects(part, nulls); };
  if (condition.kind == scalar_kind::conjunction)
    return std::ranges::any_of(condition.operands, part_rejects);
  if (condition.kind == scalar_kind::disjunction)
    return std::ranges::all_of(condition.operands, part_rejects);
  if (is_null_with(condition, nulls)) return true;
  if (condition.kind == scalar_kind::negation && condition.operands[0].kind == scalar_kind::is_null) {
    return is_null_with(condition.operands[0].operands[0], nulls);
  }
  return uses_only(condition, nulls) &&
         never_holds(folded(with_columns_replaced(
             condition, [](const scalar& column) { return make_constant({}, column.type); })));
}

bool is_declared_not_null(const relation& rows, column_id id) {
  if (rows.as<op::filter>() != nullptr || rows.as<op::compute>() != nullptr) {
    return is_declared_not_null(*rows.inputs[0], id);
  }
  const auto* scan = rows.as<op::scan>();
  if (scan == nullptr) return false;
  const std::size_t position = std::ranges::find(scan->columns, id) - scan->columns.begin();
  return position < scan->columns.size() && !scan->table->definition.columns[position].nullable;
}

}  // namespace

void add_strict_columns(const scalar& expression, column_set& found) {
  // A constant NULL makes it NULL whatever the columns are, so the answer holds then too.
  for (const column_id id : columns_of(expression)) {
    if (is_null_with(expression, {id})) found.insert(id);
  }
}

void add_required_columns(const condition_list& conditions, column_set& found) {
  for (const auto& condition : conditions) {
    for (const column_id id : columns_of(condition)) {
      if (!found.contains(id) && rejects(condition, {id})) found.insert(id);
    }
  }
}

void simplify_outer_join(op::join& join, std::vector<relation_ptr>& inputs, const condition_list& later,
                         const column_set& required) {
  if (join.kind != op::join_kind::left && join.kind != op::join_kind::full) return;
  const auto is_required = [&](const relation& side) {
    return std::ranges::any_of(required, [&](column_id id) { return side.columns.contains(id); }) ||
           std::ranges::any_of(later, [&](const scalar& condition) {
             return uses_any(condition, side.columns) && rejects(condition, side.columns);
           });
  };
  const bool keeps_left = !is_required(*inputs[1]);
  const bool keeps_right = join.kind == op::join_kind::full && !is_required(*inputs[0]);
  if (!keeps_right) {
    join.kind = keeps_left ? op::join_kind::left : op::join_kind::inner;
  } else if (!keeps_left && join.hint == op::join_hint::none) {
    join.kind = op::join_kind::left;
    std::swap(inputs[0], inputs[1]);
  }
}

bool keeps_only_unmatched(const op::join& join, const relation& right, const condition_list& later) {
  return join.kind == op::join_kind::left && std::ranges::any_of(later, [&](const scalar& condition) {
           if (condition.kind != scalar_kind::is_null || !condition.operands[0].is_column()) return false;
           const column_id id = condition.operands[0].column;
           return right.columns.contains(id) &&
                  (is_declared_not_null(right, id) ||
                   std::ranges::any_of(join.conditions, [&](const scalar& on) { return rejects(on, {id}); }));
         });
}

}  // namespace sixty::sql::optimizer
