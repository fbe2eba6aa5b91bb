#include "actors/lib/sql/placement/plan.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/repeats.hpp"
#include "actors/lib/sql/optimizer/rewrite.hpp"
#include "actors/lib/sql/optimizer/unnest.hpp"
#include "actors/lib/sql/placement/place.hpp"
#include "actors/lib/sql/placement/step_writer.hpp"

namespace sixty::sql::placer {
namespace {

constexpr double rows_of_a_small_query = 100'000;

/// Nothing if the rows are already on the distributions that will store them.
std::optional<op::move> move_for_write(const table_definition& table, const placed& rows,
                                       const std::vector<output_column>& outputs) {
  op::move move{table.distribution == distribution_kind::hash        ? op::move_kind::shuffle
                : table.distribution == distribution_kind::replicate ? op::move_kind::broadcast
                                                                     : op::move_kind::deal};
  move.expected_rows = rows.rows;
  for (const std::int32_t id : table.hash_columns) move.keys.push_back(outputs[table.position_of(id)].id);
  const bool is_in_place =
      !move.keys.empty() &&
      std::ranges::equal(move.keys, rows.where.keys,
                         [](column_id key, const column_set& alike) { return alike.contains(key); });
  return is_in_place ? std::nullopt : std::optional(move);
}

std::vector<table_ptr> tables_in(const relation& root) {
  std::vector<table_ptr> tables;
  std::set<const relation*> seen;
  for (std::vector<const relation*> unseen{&root}; !unseen.empty();) {
    const relation& rows = *unseen.back();
    unseen.pop_back();
    if (!seen.insert(&rows).second) continue;
    const auto* scan = rows.as<op::scan>();
    if (scan != nullptr && std::ranges::count(tables, scan->table) == 0) tables.push_back(scan->table);
    for (std::size_t i = rows.inputs.size(); i-- > 0;) unseen.push_back(rows.inputs[i].get());
  }
  return tables;
}

/// Control holds the deltas, so it answers a small query on those alone sooner than it could hand them out.
std::optional<node_id> node_with_all_rows(const relation& rows, const cluster_shape& shape,
                                          bool is_small_read) {
  const std::vector<table_ptr> tables = tables_in(rows);
  const bool has_files = std::ranges::any_of(tables, [](const table_ptr& table) {
    return table->definition.external ||
           std::ranges::any_of(table->segments, [](const auto& each) { return !each->delta; });
  });
  if (is_small_read && !has_files) return control_node;
  return shape.nodes == 1 && !tables.empty() ? std::optional(shape.node_of(1)) : std::nullopt;
}

/// Values that were inserted, loaded or switched in are passed over too.
std::uint64_t identities_used(const table_version& table) {
  if (!table.definition.identity) return 0;
  const auto [column_id, seed, step] = *table.definition.identity;
  const std::size_t position = table.definition.position_of(column_id);
  const auto& furthest = step > 0 ? table.statistics[position].greatest : table.statistics[position].least;
  if (furthest.empty()) return 0;
  value used;
  load_value(table.definition.columns[position].type.held_as(), furthest.data(), 0, used);
  const int128 steps = (used.exact - seed + step) / step;
  return static_cast<std::uint64_t>(std::clamp<int128>(steps, 0, std::int64_t{1} << 62));
}

/// Starting at the first of the emptiest distributions carries round robin on from the last write, and makes
/// up for deletions and for writes that ran at once.
std::uint32_t emptiest_turn(const table_version& table, std::uint32_t distributions) {
  std::vector<std::uint64_t> rows(distributions);
  for (const auto& each : table.segments) rows.at(each->file.distribution - 1) += each->live_rows();
  return std::ranges::min_element(rows) - rows.begin();
}

void aim_at_table(planned_step& last, const binder::bound_write& write, const placed& rows,
                  const std::vector<output_column>& outputs, const cluster_shape& shape) {
  const table_definition& table = write.table->definition;
  if (write.stores_rows) last.move = move_for_write(table, rows, outputs);
  last.work.move = routing_for(*write.table, shape);
  last.work.target = target_for(*write.table);
  last.work.target.marks_rows = write.marks_rows;
  if (write.identities_of) last.work.target.identities_used = identities_used(*write.identities_of);
  if (!write.generates_identities) last.work.target.identity.reset();
  for (std::size_t i = 0; i < table.columns.size(); ++i) last.column_names[i] = table.columns[i].name;
}

binder::bound_query rewritten(binder::bound_query query) {
  optimizer::unnest(query.select, query.types);
  optimizer::share_repeats(query.select, query.types);
  optimizer::rewrite(query.select, query.types);
  return query;
}

}  // namespace

bool is_read_after(const query_plan& plan, std::uint32_t feeder, std::size_t step) {
  return std::ranges::any_of(std::span(plan.steps).subspan(step + 1), [&](const planned_step& later) {
    return std::ranges::count(later.feeders, feeder) > 0;
  });
}

routing routing_for(const table_version& written, const cluster_shape& shape) {
  const table_definition& table = written.definition;
  if (table.distribution == distribution_kind::replicate) {
    return {
        routing_kind::copy, {}, {static_cast<distribution_id>(std::abs(table.id) % shape.distributions + 1)}};
  }
  routing route{table.distribution == distribution_kind::hash ? routing_kind::hash
                                                              : routing_kind::round_robin};
  for (const std::int32_t id : table.hash_columns) route.keys.push_back(table.position_of(id));
  if (route.kind == routing_kind::round_robin) route.first_turn = emptiest_turn(written, shape.distributions);
  return route;
}

flow_target target_for(const table_version& table) {
  const table_definition& defined = table.definition;
  flow_target target{.is_table = true,
                     .columns = defined.columns,
                     .partitions = defined.partitions,
                     .is_archive = defined.is_archive,
                     .identity = defined.identity,
                     .table_id = defined.id,
                     .identities_used = identities_used(table)};
  for (const auto& [id, descending] : defined.order) {
    target.order.push_back({defined.position_of(id), descending});
  }
  return target;
}

query_planner::query_planner(binder::bound_query query, const cluster_shape& shape)
    : tables_(tables_in(*query.select.root)),
      query_(rewritten(std::move(query))),
      shape_(shape),
      guess_(query_.select, query_.types) {
  const bound_select& select = query_.select;
  double most_rows = 0;
  rows_ = place_query({query_.types, guess_, shape, query_.keeps_join_order, most_rows}, select);

  outline_ = {.target = query_.write, .tables = tables_, .limit = select.arrangement.limit};
  outline_.fused_on =
      node_with_all_rows(*rows_.root, shape, !outline_.target && most_rows <= rows_of_a_small_query);
  for (const auto& output : select.outputs) {
    outline_.column_names.push_back(output.name);
    outputs_.push_back(output.id);
  }
  column_set wanted(outputs_.begin(), outputs_.end());
  for (const auto& key : select.arrangement.order) wanted.insert(key.column);
  needs_ = find_needs(*rows_.root, std::move(wanted));
}

std::vector<planned_step> query_planner::steps() const {
  std::vector<planned_step> steps;
  step_writer(query_.types, needs_, shape_, steps)
      .write_step(*rows_.root, outputs_, rows_.where.sole_node(), query_.select.arrangement);
  if (outline_.target) aim_at_table(steps.back(), *outline_.target, rows_, query_.select.outputs, shape_);
  return steps;
}

}  // namespace sixty::sql::placer
