#include "actors/lib/sql/placement/step_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::placer {
namespace {

/// SQL needs a column even where only the number of rows matters.
std::string select_list(const std::vector<std::string>& items) {
  return items.empty() ? "1 AS present" : join(items, ", ");
}

std::string limit_clause(std::optional<std::int64_t> limit, std::int64_t offset) {
  return (limit ? fmt::format(" LIMIT {}", *limit) : "") +
         (offset > 0 ? fmt::format(" OFFSET {}", offset) : "");
}

/// `needed`, and what the node itself reads.
column_set with_used(column_set needed, const relation& rows) {
  needed.merge(columns_used_by(rows));
  return needed;
}

routing routing_of(const op::move& move, const column_list& columns, const cluster_shape& shape) {
  routing route{move.kind == op::move_kind::shuffle ? routing_kind::hash
                : move.kind == op::move_kind::deal  ? routing_kind::round_robin
                                                    : routing_kind::copy};
  for (const column_id key : move.keys) {
    route.keys.push_back(std::ranges::find(columns, key) - columns.begin());
  }
  route.heavy_hash = move.heavy_hash;
  route.copies_heavy = move.copies_heavy;
  if (move.kind == op::move_kind::gather) route.targets = {control_distribution};
  // A step runs once on each node, so each node needs one copy.
  for (const node_id id :
       move.kind == op::move_kind::broadcast || move.heavy_hash ? shape.members() : std::vector<node_id>()) {
    route.targets.push_back(shape.distributions_of(id).front());
  }
  return route;
}

}  // namespace

void step_writer::write_step(const relation& rows, const column_list& outputs,
                             std::optional<node_id> sole_node, const op::top& arrangement) {
  std::vector<std::string> items;
  for (const column_id id : outputs) {
    items.push_back(scalars_.column(id));
    current_.types.push_back(scalars_.types()[id]);
    current_.column_names.push_back(scalars_.types().name_of(id));
  }
  if (outputs.empty()) {
    current_.types.push_back(sql_type::of(type_id::bit));
    current_.column_names.emplace_back("present");
  }
  current_.sql = fmt::format("SELECT {} FROM {}{}{}", select_list(items), source(rows, needs_.at(&rows)),
                             scalars_.order_by(arrangement.order), limit_clause(arrangement.limit, 0));
  current_.root = &rows;
  current_.columns = outputs;
  current_.sole_node = sole_node;
  steps_.push_back(std::move(current_));
}

std::string step_writer::aliased(const std::string& select) {
  return fmt::format("({}) AS T{}", select, ++subqueries_);
}

std::string step_writer::subquery(const std::vector<std::string>& items, const std::string& from) {
  return aliased(fmt::format("SELECT {} FROM {}", select_list(items), from));
}

std::string step_writer::source(const relation& input, column_set wanted, bool stands_alone) {
  std::erase_if(wanted, [&](column_id id) { return !input.columns.contains(id); });
  const bool adds_nothing =
      input.as<op::compute>() != nullptr && std::ranges::includes(input.inputs[0]->columns, wanted);
  if (adds_nothing) return source(*input.inputs[0], std::move(wanted), stands_alone);
  const std::string sql =
      std::visit([&](const auto& node) { return write(node, input, wanted); }, input.node);
  // A semi join's right side may have the same columns as another part of the query.
  const auto* join = input.as<op::join>();
  return join != nullptr && join->kind != op::join_kind::mark &&
                 (stands_alone || !is_one_of(join->kind, op::join_kind::inner, op::join_kind::left))
             ? subquery(passed_on(wanted, input), sql)
             : sql;
}

std::vector<std::string> step_writer::passed_on(const column_set& needed, const relation& input) const {
  std::vector<std::string> items;
  for (const column_id id : needed) {
    if (input.columns.contains(id)) items.push_back(scalars_.column(id));
  }
  return items;
}

std::string step_writer::named(const std::string& sql, column_id id) const {
  return sql == scalars_.column(id) ? sql : fmt::format("{} AS {}", sql, scalars_.column(id));
}

std::string step_writer::conjunction(const std::vector<scalar>& conditions) {
  std::vector<std::string> items;
  items.reserve(conditions.size());
  for (const auto& condition : conditions) items.push_back(scalars_.write(condition));
  return items.empty() ? "true" : join(items, " AND ");
}

std::string step_writer::write(const op::scan& scan, const relation& /*rows*/, const column_set& /*needed*/) {
  const std::string& name = scan.table->definition.name;
  if (std::ranges::count(current_.tables, name) == 0) current_.tables.push_back(name);
  const std::string_view called = scan.columns.empty() ? "" : scalars_.types().table_of(scan.columns[0]);
  return bracketed(name) + (called.empty() || same_name(called, name) ? "" : " AS " + bracketed(called));
}

std::string step_writer::write(const op::values& values, const relation& /*rows*/,
                               const column_set& /*needed*/) {
  return fmt::format("(VALUES /* {} */)", counted(values.rows.rows, "row"));
}

std::string step_writer::write(const op::move& move, const relation& rows, const column_set& /*needed*/) {
  std::size_t feeder = std::ranges::find(steps_, &rows, &planned_step::moved_to) - steps_.begin();
  if (feeder == steps_.size()) {
    const column_set& needed = needs_.at(&rows);
    column_list moved(needed.begin(), needed.end());
    for (const column_id key : move.keys) {
      if (std::ranges::count(moved, key) == 0) moved.push_back(key);
    }
    step_writer(scalars_.types(), needs_, shape_, steps_)
        .write_step(*rows.inputs[0], moved, move.source_node);
    feeder = steps_.size() - 1;
    planned_step& added = steps_.back();
    added.move = move;
    added.moved_to = &rows;
    added.work.move = routing_of(move, moved, shape_);
    added.work.target.columns = numbered_columns(added.types);
  }
  if (std::ranges::count(current_.feeders, feeder) == 0) current_.feeders.push_back(feeder);
  std::set<std::string_view> tables;
  for (const column_id id : needs_.at(&rows)) tables.insert(scalars_.types().table_of(id));
  tables.erase("");
  return fmt::format("[TEMP_ID_{}]{}", feeder + 1,
                     tables.size() == 1 ? " AS " + bracketed(*tables.begin()) : "");
}

std::string step_writer::write(const op::single_row& /*row*/, const relation& rows,
                               const column_set& needed) {
  return aliased("SELECT " + select_list(passed_on(needed, rows)));
}

std::string step_writer::write(const op::filter& filter, const relation& rows, const column_set& needed) {
  const relation& input = *rows.inputs[0];
  const std::string from = source(input, with_used(needed, rows));
  return subquery(passed_on(needed, input), from + " WHERE " + conjunction(filter.conditions));
}

std::string step_writer::write(const op::compute& compute, const relation& rows, const column_set& needed) {
  column_set used = needed;
  std::vector<std::string> items = passed_on(needed, *rows.inputs[0]);
  for (const auto& [id, expression] : compute.columns) {
    if (!needed.contains(id)) continue;
    add_columns_of(expression, used);
    items.push_back(named(scalars_.write(expression), id));
  }
  return subquery(items, source(*rows.inputs[0], used));
}

std::string step_writer::write(const op::expand& expand, const relation& rows, const column_set& needed) {
  std::vector<std::string> items = passed_on(needed, *rows.inputs[0]);
  items.push_back(
      named(fmt::format("unnest(string_split({}, ','))", scalars_.column(expand.packed)), expand.row));
  return subquery(items, source(*rows.inputs[0], with_used(needed, rows)));
}

std::string step_writer::write(const op::join& join, const relation& rows, const column_set& needed) {
  constexpr std::array kinds{"INNER", "LEFT", "FULL", "SEMI", "ANTI", "MARK", "LEFT"};
  const std::string left = source(*rows.inputs[0], with_used(needed, rows));
  const std::string right = source(*rows.inputs[1], with_used(needed, rows), true);
  if (join.kind == op::join_kind::mark) {
    std::vector<std::string> items = passed_on(needed, *rows.inputs[0]);
    items.push_back(named(
        fmt::format("EXISTS (SELECT 1 FROM {} WHERE {})", right, conjunction(join.conditions)), join.mark));
    return subquery(items, left);
  }
  return fmt::format("{} {} JOIN {} ON {}", left, kinds.at(static_cast<std::size_t>(join.kind)), right,
                     conjunction(join.conditions));
}

std::string step_writer::write(const op::apply& /*apply*/, const relation& /*rows*/,
                               const column_set& /*needed*/) {
  fail(errc::internal, "A subquery was not turned into a join.");
}

std::string step_writer::write(const op::aggregate& aggregate, const relation& rows,
                               const column_set& needed) {
  std::vector<std::string> items;
  std::vector<std::string> keys;
  for (const column_id id : aggregate.keys) {
    keys.push_back(scalars_.column(id));
    if (needed.contains(id)) items.push_back(keys.back());
  }
  for (const auto& call : aggregate.calls) {
    if (needed.contains(call.result)) items.push_back(named(scalars_.write(call, nullptr), call.result));
  }
  if (items.empty()) items.emplace_back("count(*) AS present");
  return subquery(items, source(*rows.inputs[0], columns_used_by(rows)) +
                             (keys.empty() ? "" : " GROUP BY " + join(keys, ", ")));
}

std::string step_writer::write(const op::window& window, const relation& rows, const column_set& needed) {
  std::vector<std::string> items = passed_on(needed, *rows.inputs[0]);
  for (const auto& call : window.calls) {
    if (needed.contains(call.result)) {
      items.push_back(named(scalars_.write(call, &window.partition), call.result));
    }
  }
  return subquery(items, source(*rows.inputs[0], with_used(needed, rows)));
}

std::string step_writer::write(const op::top& top, const relation& rows, const column_set& needed) {
  const std::string from = source(*rows.inputs[0], with_used(needed, rows));
  return subquery(passed_on(needed, rows),
                  from + scalars_.order_by(top.order) + limit_clause(top.limit, top.offset));
}

std::string step_writer::write(const op::union_all& all, const relation& rows, const column_set& needed) {
  std::vector<std::string> selects;
  for (std::size_t input = 0; input < rows.inputs.size(); ++input) {
    column_set used;
    std::vector<std::string> items;
    for (std::size_t i = 0; i < all.columns.size(); ++i) {
      if (!needed.contains(all.columns[i]) && !all.is_recursive) continue;
      used.insert(all.sources[input][i]);
      items.push_back(named(scalars_.column(all.sources[input][i]), all.columns[i]));
    }
    selects.push_back(
        fmt::format("SELECT {} FROM {}", select_list(items), source(*rows.inputs[input], used)));
  }
  if (!all.is_recursive) return aliased(join(selects, " UNION ALL "));
  return aliased(fmt::format("WITH RECURSIVE rounds{0} AS ({1}) SELECT * FROM rounds{0}", all.columns[0],
                             join(selects, " UNION ALL ")));
}

std::string step_writer::write(const op::shared& shared, const relation& rows, const column_set& needed) {
  column_set used;
  std::vector<std::string> items;
  for (std::size_t i = 0; i < shared.columns.size(); ++i) {
    if (!needed.contains(shared.columns[i])) continue;
    used.insert(shared.sources[i]);
    items.push_back(named(scalars_.column(shared.sources[i]), shared.columns[i]));
  }
  return subquery(items, source(*rows.inputs[0], used));
}

std::string step_writer::write(const op::barrier& /*barrier*/, const relation& rows,
                               const column_set& needed) {
  return source(*rows.inputs[0], needed, true);
}

std::string step_writer::write(const op::previous_round& round, const relation& /*rows*/,
                               const column_set& needed) {
  std::vector<std::string> items;
  items.reserve(round.columns.size());
  for (std::size_t i = 0; i < round.sources.size(); ++i) {
    items.push_back(named(scalars_.column(round.sources[i]), round.columns[i]));
  }
  if (needed.contains(round.columns.back())) {
    items.push_back(named("row_number() OVER ()", round.columns.back()));
  }
  return subquery(items, fmt::format("rounds{}", round.sources[0]));
}

}  // namespace sixty::sql::placer
