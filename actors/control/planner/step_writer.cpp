#include "actors/control/planner/step_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/control/planner/scalar_writer.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

/// SQL needs a column even where only the number of rows matters.
std::string select_list(const std::vector<std::string>& items) {
  return items.empty() ? "true AS present" : join(items, ", ");
}

std::string select_list(const column_set& columns) {
  std::vector<std::string> items;
  for (const column_id id : columns) items.push_back(engine_column(id));
  return select_list(items);
}

std::string named(const std::string& sql, column_id id) {
  return fmt::format("{} AS {}", sql, engine_column(id));
}

/// NULL sorts lowest in T-SQL.
std::string sort_item(const std::string& sql, bool descending) {
  return sql + (descending ? " DESC NULLS LAST" : " ASC NULLS FIRST");
}

std::string order_and_limit(const std::vector<std::string>& items, std::optional<std::int64_t> limit) {
  constexpr std::int64_t engine_limit = std::int64_t{1} << 61;
  return (items.empty() ? "" : " ORDER BY " + join(items, ", ")) +
         (limit ? fmt::format(" LIMIT {}", std::min(*limit, engine_limit)) : "");
}

routing routing_of(const op::move& move, const std::vector<column_id>& columns, cluster_shape shape) {
  routing route{move.kind == op::move_kind::shuffle ? routing_kind::hash : routing_kind::copy};
  for (const column_id key : move.keys) {
    route.keys.push_back(std::ranges::find(columns, key) - columns.begin());
  }
  if (move.kind == op::move_kind::gather) route.targets = {control_distribution};
  // A step runs once on each node, so each node needs one copy.
  for (node_id id = 1; move.kind == op::move_kind::broadcast && id <= shape.nodes; ++id) {
    route.targets.push_back(shape.distributions_of(id).front());
  }
  return route;
}

}  // namespace

void step_writer::write_return(const relation& rows, const std::vector<scalar>& outputs,
                               const std::vector<merge_key>& order, std::optional<std::int64_t> limit,
                               std::optional<node_id> sole_node) {
  std::vector<std::string> items;
  items.reserve(order.size());
  for (const auto& key : order) items.push_back(sort_item(std::to_string(key.position + 1), key.descending));
  finish(rows, outputs, order_and_limit(items, limit), sole_node);
}

void step_writer::finish(const relation& rows, const std::vector<scalar>& outputs, const std::string& suffix,
                         std::optional<node_id> sole_node) {
  column_set needed;
  std::vector<std::string> items;
  for (const auto& output : outputs) {
    add_columns_of(output, needed);
    items.push_back(
        fmt::format("{} AS out{}", write_scalar(output, current_.work.operations), items.size() + 1));
    current_.work.output.push_back(output.type);
  }
  current_.work.sql = fmt::format("SELECT {} FROM {}{}", select_list(items), subquery(rows, needed), suffix);
  current_.sole_node = sole_node;
  steps_.push_back(std::move(current_));
}

std::string step_writer::write(const relation& rows, const column_set& needed) {
  return std::visit([&](const auto& node) { return write(node, rows, needed); }, rows.node);
}

std::string step_writer::subquery(const relation& input, column_set wanted) {
  std::erase_if(wanted, [&](column_id id) { return !input.columns.contains(id); });
  const std::string sql = write(input, wanted);
  return fmt::format("({}) AS q{}", sql, ++subqueries_);
}

std::string step_writer::conjunction(const std::vector<scalar>& conditions, column_set& used) {
  std::vector<std::string> items;
  for (const auto& condition : conditions) {
    add_columns_of(condition, used);
    items.push_back(write_scalar(condition, current_.work.operations));
  }
  return items.empty() ? "true" : join(items, " AND ");
}

std::string step_writer::comparable(column_id id) {
  return write_scalar(make_comparable(types_.reference(id)), current_.work.operations);
}

std::string step_writer::read_input(step_input input, table_ptr table, const std::vector<column_id>& ids) {
  std::vector<std::string> items;
  items.reserve(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    items.push_back(named(stored_name(input.columns[i].id), ids[i]));
  }
  input.name = fmt::format("input{}", current_.tables.size() + 1);
  current_.tables.push_back(std::move(table));
  return fmt::format("SELECT {} FROM {}", select_list(items),
                     current_.work.inputs.emplace_back(std::move(input)).name);
}

std::string step_writer::write(const op::scan& scan, const relation& /*rows*/, const column_set& needed) {
  const auto& columns = scan.table->definition.columns;
  step_input input;
  std::vector<column_id> ids;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!needed.contains(scan.columns[i])) continue;
    input.columns.push_back(columns[i]);
    ids.push_back(scan.columns[i]);
  }
  if (ids.empty()) input.columns.push_back(columns[0]);
  return read_input(std::move(input), scan.table, ids);
}

std::string step_writer::write(const op::move& move, const relation& rows, const column_set& needed) {
  std::vector<column_id> ids(needed.begin(), needed.end());
  std::vector<column_id> moved = ids;
  std::ranges::copy_if(move.keys, std::back_inserter(moved),
                       [&](column_id key) { return !needed.contains(key); });
  std::vector<scalar> outputs;
  outputs.reserve(moved.size());
  for (const column_id id : moved) outputs.push_back(types_.reference(id));
  if (outputs.empty()) outputs.push_back(make_constant(value::of_exact(1), sql_type::of(type_id::bit)));

  step_writer(types_, shape_, steps_).finish(*rows.inputs[0], outputs, "", move.source_node);
  steps_.back().work.move = routing_of(move, moved, shape_);
  return read_input(
      {.columns = numbered_columns(steps_.back().work.output), .moved_by_step = steps_.size() - 1}, nullptr,
      ids);
}

std::string step_writer::write(const op::single_row& /*row*/, const relation& /*rows*/,
                               const column_set& needed) {
  return "SELECT " + select_list(needed);
}

std::string step_writer::write(const op::filter& filter, const relation& rows, const column_set& needed) {
  column_set used = needed;
  const std::string condition = conjunction(filter.conditions, used);
  return fmt::format("SELECT {} FROM {} WHERE {}", select_list(needed), subquery(*rows.inputs[0], used),
                     condition);
}

std::string step_writer::write(const op::compute& compute, const relation& rows, const column_set& needed) {
  column_set used = needed;
  std::vector<std::string> items;
  for (const column_id id : needed) {
    if (rows.inputs[0]->columns.contains(id)) items.push_back(engine_column(id));
  }
  for (const auto& [id, expression] : compute.columns) {
    if (!needed.contains(id)) continue;
    add_columns_of(expression, used);
    items.push_back(named(write_scalar(expression, current_.work.operations), id));
  }
  return fmt::format("SELECT {} FROM {}", select_list(items), subquery(*rows.inputs[0], used));
}

std::string step_writer::write(const op::join& join, const relation& rows, const column_set& needed) {
  constexpr std::array kinds{"INNER", "LEFT", "FULL"};
  column_set used = needed;
  const std::string condition = conjunction(join.conditions, used);
  const std::string left = subquery(*rows.inputs[0], used);
  const std::string right = subquery(*rows.inputs[1], used);
  return fmt::format("SELECT {} FROM {} {} JOIN {} ON {}", select_list(needed), left,
                     kinds.at(static_cast<std::size_t>(join.kind)), right, condition);
}

std::string step_writer::extreme(std::string_view function, column_id id) {
  const sql_type& type = types_[id];
  if (!needs_comparison_key(type)) return fmt::format("{}({})", function, engine_column(id));
  const scalar key =
      make_call(operation::total_order_key, comparison_key_type(type), list_of(types_.reference(id)));
  return fmt::format("arg_{}({}, {})", function, engine_column(id),
                     write_scalar(key, current_.work.operations));
}

std::string step_writer::write_aggregate(const aggregate_call& call) {
  const auto argument = [&] {
    return call.distinct ? "DISTINCT " + comparable(call.argument) : engine_column(call.argument);
  };
  switch (call.function) {
    case aggregate_function::count_rows: return "count(*)";
    case aggregate_function::count: return fmt::format("count({})", argument());
    case aggregate_function::sum:
      return fmt::format("CAST(sum({}) AS {})", argument(), engine_type(types_[call.result]));
    default: return extreme(call.function == aggregate_function::min ? "min" : "max", call.argument);
  }
}

std::string step_writer::write(const op::aggregate& aggregate, const relation& rows,
                               const column_set& needed) {
  column_set used(aggregate.keys.begin(), aggregate.keys.end());
  std::vector<std::string> items;
  std::vector<std::string> keys;
  for (const column_id id : aggregate.keys) {
    keys.push_back(comparable(id));
    // A group of equal texts shows the same spelling whatever order its rows come in.
    const bool has_spellings = needs_comparison_key(types_[id]);
    if (needed.contains(id)) {
      items.push_back(has_spellings ? named(fmt::format("min({})", engine_column(id)), id)
                                    : engine_column(id));
    }
  }
  for (const auto& call : aggregate.calls) {
    if (!needed.contains(call.result)) continue;
    if (call.function != aggregate_function::count_rows) used.insert(call.argument);
    items.push_back(named(write_aggregate(call), call.result));
  }
  if (items.empty()) items.emplace_back("count(*) AS present");
  return fmt::format("SELECT {} FROM {}{}", select_list(items), subquery(*rows.inputs[0], used),
                     keys.empty() ? "" : " GROUP BY " + join(keys, ", "));
}

std::string step_writer::write(const op::top& top, const relation& rows, const column_set& needed) {
  column_set used = needed;
  std::vector<std::string> order;
  for (const auto& [id, descending] : top.order) {
    used.insert(id);
    order.push_back(sort_item(comparable(id), descending));
  }
  return fmt::format("SELECT {} FROM {}{}", select_list(needed), subquery(*rows.inputs[0], used),
                     order_and_limit(order, top.limit));
}

}  // namespace sixty
