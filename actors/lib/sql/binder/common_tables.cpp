#include "actors/lib/sql/binder/common_tables.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/bind_from.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

bool reads(const tsql::query& query, const std::string& name);

bool reads(const tsql::table_reference& table, const std::string& name) {
  if (table.name.parts.size() == 1 && same_name(table.name.parts[0], name)) return true;
  return (table.subquery && reads(*table.subquery, name)) ||
         std::ranges::any_of(table.sides, [&](const auto& side) { return reads(side, name); });
}

bool reads(const tsql::query& query, const std::string& name) {
  const auto reads_name = [&](const auto& part) { return reads(part, name); };
  return std::ranges::any_of(query.block.from, reads_name) || std::ranges::any_of(query.operands, reads_name);
}

/// The last of the union's columns counts the rounds.
bound_select bind_previous_round(const std::vector<output_column>& union_columns, column_types& types) {
  bound_select rows{.outputs = union_columns};
  op::previous_round round;
  for (auto& column : rows.outputs) {
    round.sources.push_back(column.id);
    round.columns.push_back(column.id = types.add(types[column.id], column.name));
  }
  round.columns.push_back(types.add(sql_type::of(type_id::bigint)));
  rows.root = make_relation(std::move(round));
  rows.outputs.pop_back();
  return rows;
}

bound_select bind_recursive_member(const tsql::query& member, const std::vector<output_column>& columns,
                                   const binding& context) {
  column_types& types = context.types();
  bound_select rows = bind_subquery(member, context);
  const op::previous_round* previous = previous_round_in(*rows.root);
  if (previous == nullptr || previous->sources.back() != columns.back().id || member.block.top) {
    fail_at(member.where, errc::bad_recursion,
            "The recursive part of a common table cannot have DISTINCT, grouping, set operators or TOP.");
  }
  if (rows.outputs.size() + 1 != columns.size()) {
    fail_at(member.where, errc::set_widths_differ,
            "The recursive part has another number of columns than the anchor.");
  }
  op::compute computed;
  for (std::size_t i = 0; i < rows.outputs.size(); ++i) {
    rows.outputs[i] = {"", types.column_for(assignment_cast(reference_to(rows.outputs[i], types),
                                                            types[columns[i].id], context.at(member.where)),
                                            computed)};
  }
  const column_id round = previous->columns[previous->sources.size() - 1];
  const sql_type count = types[round];
  scalar next =
      make_call(operation::next_round, count,
                list_of(types.reference(round),
                        make_constant(value::of_exact(context.statement.options.max_recursion), count)));
  rows.outputs.push_back({"", types.column_for(std::move(next), computed)});
  rows.root = with_computed(rows.root, std::move(computed));
  return rows;
}

bound_select bind_recursive(const common_table_scope& entry, binding context) {
  const auto& [name, column_names, body] = *entry.table;
  column_types& types = context.types();
  const auto is_recursive = [&](const tsql::query& member) { return reads(member, name.text); };
  if (body->what != tsql::query::kind::union_all || std::ranges::all_of(body->operands, is_recursive)) {
    fail_at(name.where, errc::bad_recursion,
            "'{}' uses itself, so it has to be an anchor query, UNION ALL, and then the recursive part.",
            name.text);
  }
  std::vector<bound_select> members;
  for (const auto& member : body->operands) {
    if (is_recursive(member)) continue;
    members.push_back(bind_subquery(member, context));
    if (members.back().outputs.size() != members[0].outputs.size()) {
      fail_at(member.where, errc::set_widths_differ, "The anchors have different numbers of columns.");
    }
  }
  bound_select anchor = union_all(std::exchange(members, {}), types, context.at(name.where));
  name_columns(anchor.outputs, column_names, name);
  op::compute first_round;
  anchor.outputs.push_back(
      {"", types.column_for(make_constant(value::of_exact(0), sql_type::of(type_id::bigint)), first_round)});

  op::union_all recursion{.sources = {{}, {}}, .is_recursive = true};
  bound_select all;
  for (const auto& column : anchor.outputs) {
    recursion.sources[0].push_back(column.id);
    recursion.columns.push_back(types.add(types[column.id], column.name));
    all.outputs.push_back({column.name, recursion.columns.back()});
  }
  const common_table_scope itself{entry.table, entry.earlier, &all.outputs};
  context.common_tables = &itself;
  for (const auto& member : body->operands) {
    if (is_recursive(member)) members.push_back(bind_recursive_member(member, all.outputs, context));
  }
  const bound_select step = union_all(std::move(members), types, context.at(name.where));
  for (const auto& column : step.outputs) recursion.sources[1].push_back(column.id);
  all.root =
      make_relation(std::move(recursion), {with_computed(anchor.root, std::move(first_round)), step.root});
  all.outputs.pop_back();
  return all;
}

}  // namespace

std::optional<bound_select> bind_common_table(const tsql::dotted_name& name, const binding& context) {
  const common_table_scope* entry = name.parts.size() == 1 ? context.common_tables : nullptr;
  while (entry != nullptr && !same_name(entry->table->name.text, name.parts[0])) entry = entry->earlier;
  if (entry == nullptr) return std::nullopt;
  if (entry->previous_round != nullptr) return bind_previous_round(*entry->previous_round, context.types());

  // It sees the tables before it, and none of the query that uses it.
  binding own = context;
  own.common_tables = entry->earlier;
  own.outer = nullptr;
  own.enclosing_clause = nullptr;
  if (reads(*entry->table->body, name.parts[0])) return bind_recursive(*entry, own);
  bound_select rows = bind_subquery(*entry->table->body, own);
  name_columns(rows.outputs, entry->table->columns, entry->table->name);
  return rows;
}

}  // namespace sixty::sql::binder
