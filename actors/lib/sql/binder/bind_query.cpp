#include "actors/lib/sql/binder/bind_query.hpp"

#include <algorithm>
#include <deque>

#include "actors/lib/sql/binder/bind_select.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/tree_limits.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using kind = tsql::query::kind;
using tsql::fail_at;

constexpr std::size_t max_queries = 100'000;

column_list ids_of(const std::vector<output_column>& columns) {
  column_list ids;
  ids.reserve(columns.size());
  for (const auto& column : columns) ids.push_back(column.id);
  return ids;
}

/// Gives each column of `rows` one type.
std::vector<output_column> unify_columns(std::vector<std::vector<scalar>>& rows, const cast_site& site) {
  std::vector<output_column> columns(rows[0].size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::vector<scalar> cells;
    cells.reserve(rows.size());
    for (auto& row : rows) cells.push_back(std::move(row[i]));
    columns[i].notes.collated_by = collation_source::column;
    columns[i].notes.is_never_null =
        std::ranges::all_of(cells, [](const scalar& cell) { return cell.notes.is_never_null; });
    unify(cells, site);
    for (std::size_t r = 0; r < rows.size(); ++r) rows[r][i] = std::move(cells[r]);
  }
  return columns;
}

bound_select unified_rows(std::vector<std::vector<scalar>> rows, const std::vector<relation_ptr>& sources,
                          column_types& types, const cast_site& site) {
  const auto columns = unify_columns(rows, site);
  bound_select all = rows_of_values(std::move(rows), sources, types);
  for (std::size_t i = 0; i < columns.size(); ++i) all.outputs[i].notes = columns[i].notes;
  return all;
}

/// Each row is tagged with its input, and a group is kept by the tags that it has.
bound_select compare_sets(std::vector<bound_select> inputs, kind how, column_types& types,
                          const cast_site& site) {
  const sql_type integer = sql_type::of(type_id::int_);
  const auto number = [&](std::size_t n) { return make_constant(value::of_exact(n), integer); };
  const std::size_t count = inputs.size();
  for (std::size_t i = 0; i < count; ++i) {
    op::compute tag;
    inputs[i].outputs.push_back({"", types.column_for(number(i), tag)});
    inputs[i].root = with_computed(inputs[i].root, std::move(tag));
  }
  bound_select all = union_all(std::move(inputs), types, site);
  const column_id tag = all.outputs.back().id;
  all.outputs.pop_back();

  op::aggregate groups{ids_of(all.outputs)};
  std::vector<scalar> tests;
  const auto require = [&](aggregate_function function, const sql_type& type, std::size_t wanted) {
    groups.calls.push_back({.function = function,
                            .arguments = {tag},
                            .distinct = function == aggregate_function::count,
                            .result = types.add(type)});
    tests.push_back(make_comparison(comparator::equal, types.reference(groups.calls.back().result),
                                    number(wanted), site));
  };
  if (how == kind::except || count == 2) {
    require(aggregate_function::max, integer, how == kind::except ? 0 : 1);
  }
  if (how == kind::intersect && count == 2) require(aggregate_function::min, integer, 0);
  if (how == kind::intersect && count > 2) {
    require(aggregate_function::count, sql_type::of(type_id::bigint), count);
  }
  all.root = with_filter(make_relation(std::move(groups), {all.root}), std::move(tests));
  return all;
}

bound_select bind_set_operation(const tsql::query& query, const binding& context) {
  std::vector<bound_select> inputs;
  for (const auto& operand : query.operands) {
    const std::size_t width = inputs.emplace_back(bind_subquery(operand, context)).outputs.size();
    if (width != inputs[0].outputs.size()) {
      fail_at(operand.where, errc::set_widths_differ,
              "This query has {}, and the one that it is combined with has {}.", counted(width, "column"),
              inputs[0].outputs.size());
    }
  }
  if (is_one_of(query.what, kind::except, kind::intersect)) {
    return compare_sets(std::move(inputs), query.what, context.types(), context.at(query.where));
  }
  bound_select all = union_all(std::move(inputs), context.types(), context.at(query.where));
  if (query.what == kind::union_distinct) {
    all.root = make_relation(op::aggregate{ids_of(all.outputs)}, {all.root});
  }
  return all;
}

bool names_a_table(const tsql::expression& key) {
  return (key.kind == tsql::expression_kind::column && key.name.size() > 1) ||
         std::ranges::any_of(key.operands, names_a_table);
}

/// After a set operator, a key such as t.a stands for the item of the first SELECT that it repeats.
tsql::expression position_in_first_select(const tsql::expression& key, const tsql::query& query,
                                          const binding& context) {
  const tsql::query* first = &query;
  while (!first->operands.empty()) first = first->operands.data();
  tsql::query ordered = *first;
  ordered.order_by = {{key}};
  const bound_select bound = bind_query(ordered, context);
  const auto& order = bound.arrangement.order;
  const auto item = order.empty() ? bound.outputs.end()
                                  : std::ranges::find(bound.outputs, order[0].column, &output_column::id);
  if (item == bound.outputs.end()) {
    fail_at(key.where, errc::order_not_in_distinct,
            "With UNION, EXCEPT or INTERSECT, ORDER BY items must be in the first select list.");
  }
  return {tsql::expression_kind::number, key.where, std::to_string(item - bound.outputs.begin() + 1)};
}

bound_select bind_body(const tsql::query& query, const binding& context) {
  if (query.what == kind::select) return bind_select(query, context);
  if (query.what == kind::values) {
    auto [rows, sources] = bind_cells(query, context);
    return unified_rows(std::move(rows), sources, context.types(), context.at(query.where));
  }
  if (query.what == kind::parenthesized && query.order_by.empty()) {
    return bind_query(query.operands[0], context);
  }
  bound_select rows = query.what == kind::parenthesized ? bind_subquery(query.operands[0], context)
                                                        : bind_set_operation(query, context);
  if (std::ranges::none_of(query.order_by, names_a_table, &tsql::order_item::value)) {
    return bind_order_over(std::move(rows), query, context);
  }
  tsql::query by_position = query;
  for (auto& [key, descending] : by_position.order_by) {
    if (names_a_table(key)) key = position_in_first_select(key, query, context);
  }
  return bind_order_over(std::move(rows), by_position, context);
}

}  // namespace

bound_select bind_query(const tsql::query& query, const binding& context) {
  return with_common_tables(query, context, [&](const binding& inner) { return bind_body(query, inner); });
}

bound_select with_common_tables(const tsql::query& query, const binding& context,
                                const std::function<bound_select(const binding&)>& bind) {
  binding inner = context;
  if (++inner.depth > tsql::max_nesting) tsql::fail_too_deep(query.where);
  if (++context.statement.queries_bound > max_queries) {
    fail_at(query.where, errc::nesting_too_deep,
            "The statement has over {} queries, with its views and common tables written out.", max_queries);
  }
  std::deque<common_table_scope> tables;
  for (const auto& table : query.with) {
    if (std::ranges::any_of(
            tables, [&](const auto& other) { return same_name(other.table->name.text, table.name.text); })) {
      fail_at(table.name.where, errc::duplicate_common_table, "Two common tables are called '{}'.",
              table.name.text);
    }
    inner.common_tables = &tables.emplace_back(&table, inner.common_tables);
  }
  bound_select bound = bind(inner);
  within_limits(bound.root);
  return bound;
}

bound_select bind_subquery(const tsql::query& query, const binding& context) {
  bound_select bound = bind_query(query, context);
  const tsql::query* innermost = &query;
  while (innermost->what == kind::parenthesized && innermost->order_by.empty()) {
    innermost = innermost->operands.data();
  }
  if (!innermost->order_by.empty() && !innermost->block.top && !innermost->offset) {
    fail_at(query.where, errc::order_in_subquery,
            "A view, derived table or subquery can have ORDER BY only with TOP or OFFSET.");
  }
  return without_order(std::move(bound));
}

bound_select without_order(bound_select rows) {
  const op::top arrangement = std::exchange(rows.arrangement, {});
  if (arrangement.limit) rows.root = make_relation(arrangement, {rows.root});
  return rows;
}

bound_select union_all(std::vector<bound_select> inputs, column_types& types, const cast_site& site) {
  std::vector<std::vector<scalar>> rows;
  std::vector<relation_ptr> sources;
  for (const auto& input : inputs) {
    if (auto cells = as_constant_row(input)) {
      rows.push_back(std::move(*cells));
      sources.push_back(input.root->inputs[0]);
      continue;
    }
    sources.push_back(input.root);
    auto& cells = rows.emplace_back();
    for (const auto& output : input.outputs) cells.push_back(reference_to(output, types));
  }
  bound_select all = unified_rows(std::move(rows), sources, types, site);
  for (std::size_t i = 0; i < all.outputs.size(); ++i) {
    types.suggest_name(all.outputs[i].id, all.outputs[i].name = inputs[0].outputs[i].name);
  }
  return all;
}

bound_select rows_of_values(std::vector<std::vector<scalar>> rows, const std::vector<relation_ptr>& sources,
                            column_types& types) {
  bound_select all;
  std::vector<sql_type> column_types;
  for (const auto& cell : rows[0]) {
    all.outputs.push_back({"", types.add(cell.type)});
    column_types.push_back(cell.type);
  }
  op::union_all together{ids_of(all.outputs)};
  std::vector<relation_ptr> inputs;
  auto constants = builders_for(column_types);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    if (sources[r]->as<op::single_row>() != nullptr && std::ranges::all_of(rows[r], &scalar::is_constant)) {
      for (std::size_t i = 0; i < constants.size(); ++i) constants[i].append(rows[r][i].constant);
      continue;
    }
    op::compute computed;
    auto& ids = together.sources.emplace_back();
    for (auto& cell : rows[r]) ids.push_back(types.column_for(std::move(cell), computed));
    inputs.push_back(with_computed(sources[r], std::move(computed)));
  }
  if (constants[0].rows() > 0) {
    together.sources.push_back(together.columns);
    inputs.push_back(make_relation(op::values{together.columns, finish_batch(std::move(constants))}));
  }
  const bool is_only_constants = inputs.size() == 1 && together.sources[0] == together.columns;
  all.root = is_only_constants ? inputs[0] : make_relation(std::move(together), std::move(inputs));
  return all;
}

std::pair<std::vector<std::vector<scalar>>, std::vector<relation_ptr>> bind_cells(const tsql::query& values,
                                                                                  const binding& context) {
  const scope no_tables(context.outer);
  const relation_ptr one_row = make_relation(op::single_row{});
  std::vector<std::vector<scalar>> rows;
  std::vector<relation_ptr> sources;
  for (const auto& written : values.rows) {
    if (written.size() != values.rows[0].size()) {
      fail_at(written[0].where, errc::value_counts_differ, "This row has {}, and the first has {}.",
              counted(written.size(), "value"), values.rows[0].size());
    }
    subqueries found;
    rows.push_back(expression_binder(context, no_tables, {.found = &found}).bind_values(written));
    sources.push_back(found.apply_to(one_row));
  }
  return {std::move(rows), std::move(sources)};
}

std::optional<std::vector<scalar>> as_constant_row(const bound_select& select) {
  const auto* computed = select.root->as<op::compute>();
  if (computed == nullptr || select.root->inputs[0]->as<op::single_row>() == nullptr) return std::nullopt;
  std::vector<scalar> cells;
  for (const auto& output : select.outputs) {
    cells.push_back(
        std::ranges::find(computed->columns, output.id, [](const auto& each) { return each.first; })->second);
    cells.back().notes = output.notes;
  }
  return cells;
}

}  // namespace sixty::sql::binder
