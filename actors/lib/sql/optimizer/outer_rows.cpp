#include "actors/lib/sql/optimizer/outer_rows.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

/// Whether each row of its first input is among its own.
bool keeps_every_row(const relation& rows) {
  using enum op::join_kind;
  const auto* join = rows.as<op::join>();
  return join != nullptr ? is_one_of(join->kind, left, single, mark) : rows.as<op::compute>() != nullptr;
}

bool is_ever_volatile(const relation& rows) {
  bool found = false;
  for_each_scalar(rows.node, [&](const scalar& each) { found |= is_volatile(each); });
  return found || (rows.as<op::shared>() == nullptr && std::ranges::any_of(rows.inputs, [](const auto& each) {
                     return is_ever_volatile(*each);
                   }));
}

bool is_cheaper_to_repeat(const relation& rows) {
  const relation& source = rows.as<op::filter>() != nullptr ? *rows.inputs[0] : rows;
  return source.inputs.empty() && !is_ever_volatile(rows);
}

/// Whether the column is only ever compared, and under its own collation.
bool is_only_compared(const scalar& column, const scalar& expression) {
  if (expression.is_call(operation::comparison_key) && expression.operands[0] == column) return true;
  if (expression.is_column()) return expression.column != column.column;
  return std::ranges::all_of(expression.operands,
                             [&](const scalar& operand) { return is_only_compared(column, operand); });
}

bool is_only_compared(const scalar& column, const relation& subquery) {
  if (!subquery.outer.contains(column.column)) return true;
  bool holds = true;
  for_each_scalar(subquery.node, [&](const scalar& each) { holds &= is_only_compared(column, each); });
  return holds && std::ranges::all_of(subquery.inputs,
                                      [&](const auto& input) { return is_only_compared(column, *input); });
}

/// Differs for values that are equal but can be told apart, such as 'a', 'A' and 'a '.
scalar spelling_of(const scalar& given) {
  const sql_type type = functions::comparison_key_type(given.type);
  scalar key = make_call(operation::total_order_key, type, {given});
  if (!type.is_binary()) return key;
  // Grouping would ignore zeros at the end.
  return make_call(operation::concatenate, type, {std::move(key), make_constant(value::of_bytes("."), type)});
}

}  // namespace

bool outer_rows::is_used_by(const relation& subquery) const {
  return std::ranges::any_of(subquery.outer, [&](column_id id) { return rows_->columns.contains(id); });
}

bool outer_rows::is_used_by(const scalar& expression) const { return uses_any(expression, rows_->columns); }

relation_ptr outer_rows::read_again(column_set wanted, column_map& names) {
  std::erase_if(wanted, [&](column_id id) { return !rows_->columns.contains(id); });
  // The subqueries of one clause thus share the rows beneath them all, and not each other's results.
  std::vector<relation_ptr> above;
  relation_ptr source = rows_;
  while (keeps_every_row(*source) && std::ranges::includes(source->inputs[0]->columns, wanted)) {
    above.push_back(std::exchange(source, source->inputs[0]));
  }
  // What is shared is computed once, and a recursion has other rows in each round.
  if (!source->outer.empty() && is_ever_volatile(*source)) {
    fail(errc::unsupported,
         "A recursive common table cannot call NEWID() for rows that this kind of subquery then reads. Call "
         "it in the query that uses the table.");
  }
  if (source->as<op::shared>() != nullptr || !source->outer.empty() || is_cheaper_to_repeat(*source)) {
    column_map all;
    relation_ptr copy = fresh_copy(source, all, types_);
    for (const column_id id : wanted) names[id] = all.at(id);
    return copy;
  }

  const column_list columns(source->columns.begin(), source->columns.end());
  rows_ = make_relation(op::shared{columns, columns}, {source});
  for (; !above.empty(); above.pop_back()) {
    std::vector<relation_ptr> inputs = above.back()->inputs;
    inputs[0] = rows_;
    rows_ = with_inputs(above.back(), std::move(inputs));
  }
  op::shared again{{}, {wanted.begin(), wanted.end()}};
  for (const column_id id : wanted) again.columns.push_back(names[id] = add_column_like(id, types_));
  return make_relation(std::move(again), {source});
}

relation_ptr outer_rows::with_partner(const relation_ptr& inner, std::vector<scalar> conditions) {
  column_set used;
  for (const auto& condition : conditions) add_columns_of(condition, used);
  column_map names;
  const relation_ptr partners = read_again(std::move(used), names);
  for (auto& condition : conditions) condition = renamed(std::move(condition), names);
  return make_relation(op::join{op::join_kind::semi, std::move(conditions)}, {inner, partners});
}

domain outer_rows::domain_for(const relation& subquery) {
  domain made;
  const relation_ptr source = read_again(subquery.outer, made.names);
  op::aggregate distinct;
  op::compute spellings;
  for (const auto& [outer, own] : made.names) {
    distinct.keys.push_back(own);
    made.conditions.push_back(same_value(outer, own, types_));
    if (!functions::needs_comparison_key(types_[own]) || is_only_compared(types_.reference(outer), subquery))
      continue;
    distinct.keys.push_back(types_.column_for(spelling_of(types_.reference(own)), spellings));
    made.conditions.push_back(make_condition(
        scalar_kind::same, {spelling_of(types_.reference(outer)), types_.reference(distinct.keys.back())}));
  }
  made.rows = make_relation(std::move(distinct), {with_computed(source, std::move(spellings))});
  return made;
}

scalar same_value(column_id first, column_id second, const column_types& types) {
  return make_condition(scalar_kind::same,
                        {make_comparable(types.reference(first)), make_comparable(types.reference(second))});
}

}  // namespace sixty::sql::optimizer
