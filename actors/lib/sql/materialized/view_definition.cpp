#include "actors/lib/sql/materialized/view_definition.hpp"

#include <algorithm>

#include <xxhash.h>

#include "actors/lib/schema/table_totals.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/ir/fingerprint.hpp"
#include "actors/lib/sql/optimizer/renaming.hpp"
#include "actors/lib/sql/parser/parser.hpp"

namespace sixty::sql::materialized {
namespace {

using enum aggregate_function;

constexpr std::size_t most_keys = 32;

bool is_spread(aggregate_function function) {
  return is_one_of(function, var_samp, var_pop, stddev_samp, stddev_pop);
}

/// The stored totals that it is worked out from.
std::vector<summary::call> parts_of(const summary::call& call) {
  if (!is_spread(call.function)) return {call};
  return {{var_pop, call.argument, call.type},
          {count, call.argument, sql_type::of(type_id::bigint)},
          {sum, call.argument, call.type}};
}

std::vector<summary::call> totals_for(const std::vector<summary::call>& calls) {
  std::vector<summary::call> all{{.type = sql_type::of(type_id::bigint)}};
  const auto add = [&](const summary::call& each) {
    if (std::ranges::count(all, each) == 0) all.push_back(each);
  };
  for (const auto& call : calls) {
    std::ranges::for_each(parts_of(call), add);
    // So that it answers for an AVG too.
    if (call.function == sum) add({count, call.argument, all[0].type});
  }
  return all;
}

bool is_stored_table(const relation_ptr& leaf) {
  const auto* scan = leaf->as<op::scan>();
  return scan != nullptr && scan->table->definition.id > 0 && !scan->table->definition.external;
}

std::shared_ptr<table_version> with_only(const table_version& table, segment_list segments,
                                         const std::string& name) {
  const auto part = std::make_shared<table_version>(table);
  part->definition.name = name;
  if (segments.size() != table.segments.size()) schema::set_segments(*part, std::move(segments));
  return part;
}

/// The view's totals over those tables, with new ids for all of their columns.
relation_ptr totals_over(const summary& view, const std::vector<table_ptr>& tables, column_list& columns,
                         column_types& types) {
  optimizer::column_map names;
  relation_ptr rows;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    op::scan scan{tables[i], view.leaves[i]->as<op::scan>()->columns};
    for (std::size_t position = 0; column_id& id : scan.columns) {
      const column_definition& column = tables[i]->definition.columns[position++];
      const column_id own = types.add(column.type, column.name);
      names[std::exchange(id, own)] = own;
    }
    rows = rows ? make_relation(op::join{}, {rows, make_relation(std::move(scan))})
                : make_relation(std::move(scan));
  }
  std::vector<scalar> conditions;
  conditions.reserve(view.conditions.size());
  for (const auto& each : view.conditions) conditions.push_back(optimizer::renamed(each, names));
  op::compute inputs;
  op::aggregate groups;
  for (const auto& key : view.keys)
    columns.push_back(groups.keys.emplace_back(types.column_for(optimizer::renamed(key, names), inputs)));
  for (const auto& call : view.calls) {
    aggregate_call& made = groups.calls.emplace_back(
        aggregate_call{.function = call.function, .result = columns.emplace_back(types.add(call.type))});
    if (call.argument) made.arguments = {types.column_for(optimizer::renamed(*call.argument, names), inputs)};
  }
  rows = make_relation(std::move(groups),
                       {with_computed(with_filter(rows, std::move(conditions)), std::move(inputs))});
  if (!view.keys.empty()) return rows;
  // A row for no rows would make a group of each row that it is joined to.
  return with_filter(rows, {binder::make_comparison(comparator::greater, types.reference(columns[0]),
                                                    make_integer(0), binder::without_dates())});
}

}  // namespace

view_definition::view_definition(const tsql::module_definition& written, const binder::object_names& objects)
    : name(written.name.parts.back()) {
  const auto refuse_if = [&](bool holds, std::string_view rule) {
    if (holds)
      tsql::fail_at(written.name.where, errc::bad_materialized_view, "'{}' cannot be materialized: {}.", name,
                    rule);
  };
  binder::statement_binding statement({});
  select = binder::bind_subquery(written.body, {statement, objects});
  types = std::move(statement.types);
  refuse_if(statement.reads_session, "it has to give the same rows to every session, at any time");
  const relation* grouping = select.root.get();
  while (grouping->as<op::compute>() != nullptr) grouping = grouping->inputs[0].get();
  auto found = summarize(*grouping, types);
  refuse_if(!found,
            "it has to be one SELECT with GROUP BY or aggregates, and with no HAVING, TOP, ROLLUP, window "
            "function or STRING_AGG");
  stored = std::move(*found);
  refuse_if(!std::ranges::all_of(stored.leaves, is_stored_table),
            "it can read only permanent tables of the warehouse, with inner joins and no subquery");
  refuse_if(std::ranges::any_of(stored.calls, &summary::call::distinct),
            "its aggregates cannot have DISTINCT. Group by that column too, and count it in the query");
  refuse_if(stored.keys.size() > most_keys, "it can group by 32 columns at most");
  stored.calls = totals_for(stored.calls);
  refuse_if(std::ranges::any_of(stored_types(), &sql_type::is_variant), "it cannot have a sql_variant");
  const column_list& keys = grouping->as<op::aggregate>()->keys;
  for (const auto& output : select.outputs) {
    const std::size_t place = std::ranges::find(keys, output.id) - keys.begin();
    key_places.push_back(place < keys.size() ? std::optional(place) : std::nullopt);
  }
  const std::string bytes = fingerprint(select, types).bytes;
  hash = XXH3_64bits(bytes.data(), bytes.size());
}

std::optional<view_definition> view_definition::of(const binder::found_table& view, const snapshot& catalog) {
  if (view.materialized() == nullptr || !table_with_id(catalog, view.materialized()->storage))
    return std::nullopt;
  std::optional<view_definition> bound;
  attempt([&] {
    bound.emplace(*tsql::parse_module(view.view->text),
                  binder::object_names(catalog, view.database->name).unfiltered().inside(view));
  });
  const materialization& kept = *view.materialized();
  const auto table_of = [](const relation_ptr& leaf) { return leaf->as<op::scan>()->table->definition.id; };
  if (!bound || !std::ranges::equal(bound->stored.leaves, kept.tables, {}, table_of) ||
      bound->stored_types() != types_of(table_with_id(catalog, kept.storage)->definition.columns))
    return std::nullopt;
  bound->name = view.view->name;
  return bound;
}

std::vector<sql_type> view_definition::stored_types() const {
  std::vector<sql_type> all;
  std::ranges::transform(stored.keys, std::back_inserter(all), &scalar::type);
  std::ranges::transform(stored.calls, std::back_inserter(all), &summary::call::type);
  return all;
}

std::optional<aggregate_call> view_definition::total_for(const summary::call& wanted,
                                                         const column_list& columns) const {
  aggregate_call total{total_of(wanted.function)};
  for (const auto& part : parts_of(wanted)) {
    const auto found = std::ranges::find(stored.calls, part);
    if (found == stored.calls.end() || wanted.distinct) return std::nullopt;
    total.arguments.push_back(columns.at(stored.keys.size() + (found - stored.calls.begin())));
  }
  return total;
}

relation_ptr view_definition::rows(const schema::view_coverage& coverage, const schema::part_list& parts,
                                   const segment_list& segments, const column_list& columns,
                                   column_types& target) const {
  const auto storage = with_only(*coverage.storage, coverage.segments_of(parts), name);
  if (const auto small = std::ranges::count_if(parts, &view_part::is_small); small > 0) {
    storage->definition.distribution =
        small == std::ssize(parts) ? distribution_kind::replicate : distribution_kind::round_robin;
    storage->definition.hash_columns.clear();
  }
  op::scan kept{storage, columns};
  if (segments.empty()) return make_relation(std::move(kept));
  std::vector<table_ptr> tables = coverage.tables;
  tables[coverage.leader] =
      with_only(*tables[coverage.leader], segments, tables[coverage.leader]->definition.name);
  op::union_all both{columns, {{}}};
  std::vector inputs{totals_over(stored, tables, both.sources[0], target)};
  if (!parts.empty()) {
    for (column_id& id : kept.columns) id = optimizer::add_column_like(id, target);
    both.sources.push_back(kept.columns);
    inputs.push_back(make_relation(std::move(kept)));
  }
  return make_relation(std::move(both), std::move(inputs));
}

}  // namespace sixty::sql::materialized
