#include "actors/lib/sql/binder/row_security.hpp"

#include <algorithm>

#include "actors/lib/schema/bound_objects.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/subqueries.hpp"
#include "actors/lib/sql/parser/parser.hpp"

namespace sixty::sql::binder {
namespace {

scalar as_own(scalar expression) {
  expression.is_outer = false;
  for (auto& operand : expression.operands) operand = as_own(std::move(operand));
  return expression;
}

bool always_holds(const scalar& condition) {
  if (condition.kind == scalar_kind::disjunction)
    return std::ranges::any_of(condition.operands, always_holds);
  if (condition.kind == scalar_kind::conjunction)
    return std::ranges::all_of(condition.operands, always_holds);
  if (condition.kind == scalar_kind::in_list && condition.operands.size() > 2) {
    return std::any_of(condition.operands.begin() + 1, condition.operands.end(), [&](const scalar& each) {
      return always_holds(make_condition(scalar_kind::in_list, {condition.operands[0], each}));
    });
  }
  value known;
  return columns_of(condition).empty() && !is_volatile(condition) &&
         !attempt([&] { known = evaluate(condition); }) && !known.null && known.exact != 0;
}

}  // namespace

relation_ptr rows_that_pass(const tsql::expression& call, const relation_ptr& rows, scope::source scanned,
                            const binding& context) {
  scope only(nullptr);
  only.add(std::move(scanned));
  relation_ptr found = bind_inline_function({.what = tsql::table_reference::kind::function,
                                             .name = {call.name, call.where},
                                             .arguments = call.operands},
                                            context.inside(only))
                           .root;
  // What it selects does not matter, and the caller's barrier hides all that it reads.
  while (found->as<op::compute>() != nullptr || found->as<op::barrier>() != nullptr) found = found->inputs[0];
  if (found->as<op::single_row>() != nullptr) return nullptr;
  if (const auto* filter = found->as<op::filter>();
      filter != nullptr && found->inputs[0]->as<op::single_row>() != nullptr) {
    std::vector<scalar> conditions;
    for (const auto& each : filter->conditions) {
      if (!always_holds(each)) conditions.push_back(as_own(each));
    }
    return conditions.empty() ? nullptr : with_filter(rows, std::move(conditions));
  }
  subqueries test;
  scalar has_row = test.add_exists(std::move(found), context.types());
  return with_filter(test.apply_to(rows), list_of(std::move(has_row)));
}

void secure_table(bound_source& scanned, const found_table& table, const binding& context) {
  statement_binding& statement = context.statement;
  if (statement.wants_only_columns) return;
  const table_definition& defined = table.table->definition;
  const scope::source& own = scanned.names.sources()[0];
  for (const column_mask& each : defined.masks) {
    const std::size_t position = defined.position_of(each.column_id);
    if (const std::string* mask = context.objects.mask_on(table, defined.columns[position]))
      statement.masks[own.columns[position].id] = *mask;
  }
  const auto [predicate, policy] = schema::filter_of(defined.id, *table.database);
  if (predicate == nullptr || !context.objects.filters_rows()) return;
  const object_names objects =
      context.objects.in_database(table.database->name).unfiltered(policy->is_schema_bound);
  const bool read_nothing = std::exchange(statement.reads_nothing, false);
  const relation_ptr passing = rows_that_pass(tsql::parse_default(predicate->call), scanned.rows, own,
                                              {.statement = statement,
                                               .objects = objects,
                                               .depth = context.depth,
                                               .variables = nullptr,
                                               .calls_deep = context.calls_deep});
  statement.reads_nothing = read_nothing;
  if (!passing) return;
  scanned.rows = make_relation(op::barrier{}, {passing});
  if (objects.held().is_kept_from_rows(table.securable())) objects.note_hidden_rows();
}

}  // namespace sixty::sql::binder
