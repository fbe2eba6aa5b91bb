#include "actors/lib/sql/placement/step_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::placer {
namespace {

constexpr std::int64_t engine_row_limit = std::int64_t{1} << 61;

/// SQL needs a column even where only the number of rows matters.
std::string select_list(const std::vector<std::string>& items) {
  return items.empty() ? "1 AS present" : join(items, ", ");
}

std::string limit_clause(std::optional<std::int64_t> limit, std::int64_t offset) {
  return (limit ? fmt::format(" LIMIT {}", std::min(*limit, engine_row_limit)) : "") +
         (offset > 0 ? fmt::format(" OFFSET {}", std::min(offset, engine_row_limit)) : "");
}

/// As a balanced tree, since the engine takes minutes over a long flat one.
std::string union_of(std::span<const std::string> selects) {
  if (selects.size() <= 2) return join({selects.begin(), selects.end()}, " UNION ALL ");
  return fmt::format("({}) UNION ALL ({})", union_of(selects.first(selects.size() / 2)),
                     union_of(selects.subspan(selects.size() / 2)));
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

void step_writer::write_step(const relation& rows, const std::vector<scalar>& outputs,
                             std::optional<node_id> sole_node, const std::vector<merge_key>& order,
                             std::optional<std::int64_t> limit) {
  column_set needed;
  std::vector<std::string> items;
  for (const auto& output : outputs) {
    add_columns_of(output, needed);
    items.push_back(scalars_.write(output));
    current_.work.output.push_back(output.type);
    current_.column_names.push_back(output.is_column() ? scalars_.types().name_of(output.column) : "present");
  }
  std::vector<std::string> keys;
  keys.reserve(order.size());
  for (const auto& key : order) {
    keys.push_back(scalars_.sort_item(
        scalars_.is_for_people() ? items[key.position] : std::to_string(key.position + 1), key.descending));
  }
  if (scalars_.is_for_people()) items.resize(items.size() - order.size());
  current_.work.sql =
      fmt::format("SELECT {} FROM {}{}{}", select_list(items), whole_source(rows, needed),
                  keys.empty() ? "" : " ORDER BY " + join(keys, ", "), limit_clause(limit, 0));
  current_.work.is_sorted = !keys.empty();
  current_.work.operations = scalars_.take_operations();
  current_.sole_node = sole_node;
  steps_.push_back(std::move(current_));
}

std::string step_writer::whole_source(const relation& rows, const column_set& needed) {
  if (is_fused_) repeated_ = optimizer::repeated_groupings(rows);
  std::string from = source(rows, needed);
  std::vector<std::string> definitions;
  // The outermost is written first, since that says which columns of those within it are read.
  while (!read_of_repeated_.empty()) {
    const auto last = read_of_repeated_.extract(std::prev(read_of_repeated_.end()));
    const relation& grouping = *repeated_[last.key()].first;
    definitions.insert(definitions.begin(),
                       fmt::format("repeated{} AS MATERIALIZED (SELECT * FROM {})", last.key(),
                                   write(*grouping.as<op::aggregate>(), grouping, last.mapped())));
  }
  if (definitions.empty()) return from;
  return aliased(fmt::format("WITH {} SELECT {} FROM {}", join(definitions, ", "),
                             select_list(passed_on(needed, rows)), from));
}

std::optional<std::string> step_writer::read_repeated(const relation& rows, const column_set& needed) {
  const auto found =
      std::ranges::find_if(repeated_, [&](const auto& each) { return each.places.contains(&rows); });
  if (found == repeated_.end()) return std::nullopt;
  const std::size_t position = found - repeated_.begin();
  column_set& read = read_of_repeated_[position];
  std::vector<std::string> items;
  for (const column_id id : needed) {
    const column_id original = found->places.at(&rows).at(id);
    read.insert(original);
    items.push_back(named(scalars_.column(original), id));
  }
  return subquery(items, fmt::format("repeated{}", position));
}

std::string step_writer::aliased(const std::string& select) {
  return fmt::format("({}) AS T{}", select, ++subqueries_);
}

std::string step_writer::subquery(const std::vector<std::string>& items, const std::string& from) {
  return aliased(fmt::format("SELECT {} FROM {}", select_list(items), from));
}

std::string step_writer::source(const relation& input, column_set wanted, bool stands_alone) {
  std::erase_if(wanted, [&](column_id id) { return !input.columns.contains(id); });
  const bool adds_nothing = input.as<op::compute>() != nullptr
                                ? std::ranges::includes(input.inputs[0]->columns, wanted)
                                : is_fused_ && input.as<op::move>() != nullptr;
  if (adds_nothing) return source(*input.inputs[0], std::move(wanted), stands_alone);
  if (auto repeated = read_repeated(input, wanted)) return *std::move(repeated);
  const std::string sql =
      std::visit([&](const auto& node) { return write(node, input, wanted); }, input.node);
  // A semi join's right side may have the same columns as another part of the query.
  const auto* join = input.as<op::join>();
  return join != nullptr &&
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

std::string step_writer::read_input(step_input input, planned_input planned, const column_list& ids,
                                    const std::string& shown_name) {
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const column_id id : ids) names.push_back(scalars_.column(id));
  input.name = scalars_.is_for_people() ? shown_name : fmt::format("input{}", current_.inputs.size() + 1);
  current_.inputs.push_back(std::move(planned));
  const std::string& name = current_.work.inputs.emplace_back(std::move(input)).name;
  return scalars_.is_for_people() || ids.empty() ? name
                                                 : fmt::format("{0} AS {0}({1})", name, join(names, ", "));
}

std::string step_writer::write(const op::scan& scan, const relation& /*rows*/, const column_set& needed,
                               const std::vector<scalar>& conditions) {
  const table_definition& table = scan.table->definition;
  step_input input{.table_id = table.id};
  column_list ids;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (!needed.contains(scan.columns[i])) continue;
    input.columns.push_back(table.columns[i]);
    ids.push_back(scan.columns[i]);
  }
  if (scan.row_id && needed.contains(*scan.row_id)) {
    input.columns.push_back({.id = row_id_column, .type = scalars_.types()[*scan.row_id]});
    ids.push_back(*scan.row_id);
  }
  if (ids.empty()) input.columns.push_back(table.columns[0]);
  return read_input(std::move(input),
                    {scan.table, optimizer::segments_to_read(scan, conditions, shape_.distributions),
                     is_fused_ || table.distribution == distribution_kind::replicate},
                    ids, bracketed(table.name));
}

std::string step_writer::write(const op::values& values, const relation& /*rows*/,
                               const column_set& /*needed*/) {
  std::vector<sql_type> types;
  types.reserve(values.columns.size());
  for (const column_id id : values.columns) types.push_back(scalars_.types()[id]);
  return read_input({.columns = numbered_columns(types), .rows = values.rows}, {.is_whole = true},
                    values.columns, fmt::format("(VALUES /* {} */)", counted(values.rows.rows, "row")));
}

std::string step_writer::write(const op::move& move, const relation& rows, const column_set& needed) {
  const column_list ids(needed.begin(), needed.end());
  column_list moved = ids;
  std::ranges::copy_if(move.keys, std::back_inserter(moved),
                       [&](column_id key) { return !needed.contains(key); });
  std::vector<scalar> outputs;
  outputs.reserve(moved.size());
  for (const column_id id : moved) outputs.push_back(scalars_.types().reference(id));
  if (outputs.empty()) outputs.push_back(make_constant(value::of_exact(1), sql_type::of(type_id::bit)));

  step_writer(scalars_.fresh(), shape_, steps_).write_step(*rows.inputs[0], outputs, move.source_node);
  planned_step& feeder = steps_.back();
  feeder.move = move;
  feeder.work.move = routing_of(move, moved, shape_);
  feeder.work.target.columns = numbered_columns(feeder.work.output);
  return read_input({.columns = feeder.work.target.columns, .moved_by_step = steps_.size() - 1},
                    {.is_whole = move.kind == op::move_kind::broadcast}, ids,
                    fmt::format("[TEMP_ID_{}]", steps_.size()));
}

std::string step_writer::write(const op::single_row& /*row*/, const relation& rows,
                               const column_set& needed) {
  return aliased("SELECT " + select_list(passed_on(needed, rows)));
}

std::string step_writer::write(const op::filter& filter, const relation& rows, const column_set& needed) {
  const relation& input = *rows.inputs[0];
  const auto* scan = input.as<op::scan>();
  const std::string from = scan != nullptr ? write(*scan, input, with_used(needed, rows), filter.conditions)
                                           : source(input, with_used(needed, rows));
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
  constexpr std::array kinds{"INNER", "LEFT", "FULL", "SEMI", "ANTI"};
  const std::string left = source(*rows.inputs[0], with_used(needed, rows));
  const std::string right = source(*rows.inputs[1], with_used(needed, rows), true);
  return fmt::format("{} {} JOIN {} ON {}", left, kinds.at(static_cast<std::size_t>(join.kind)), right,
                     conjunction(join.conditions));
}

std::string step_writer::write(const op::apply& apply, const relation& rows, const column_set& needed) {
  using enum op::apply::kind;
  const relation& inner = *rows.inputs[1];
  column_set used = needed;
  used.insert(inner.outer.begin(), inner.outer.end());
  const std::string outer_rows = source(*rows.inputs[0], used);
  if (apply.gives_right_columns()) {
    const std::string lateral = subquery(passed_on(needed, inner), source(inner, needed));
    return subquery(passed_on(needed, rows), fmt::format("{} {} JOIN LATERAL {} ON true", outer_rows,
                                                         apply.what == cross ? "INNER" : "LEFT", lateral));
  }
  std::vector<std::string> items = passed_on(needed, *rows.inputs[0]);
  items.push_back(named(
      apply.what == exists
          ? fmt::format("EXISTS (SELECT 1 FROM {})", source(inner, {}))
          : fmt::format("(SELECT {} FROM {})", scalars_.column(apply.value), source(inner, {apply.value})),
      apply.result));
  return subquery(items, outer_rows);
}

std::string step_writer::write(const op::aggregate& aggregate, const relation& rows,
                               const column_set& needed) {
  std::vector<std::string> items;
  std::vector<std::string> keys;
  for (const column_id id : aggregate.keys) {
    keys.push_back(aggregate.is_partial ? scalars_.column(id) : scalars_.groupable(id));
    // A group of equal texts shows the same spelling whatever order its rows come in.
    if (needed.contains(id)) {
      items.push_back(keys.back() == scalars_.column(id)
                          ? keys.back()
                          : named(fmt::format("min({})", scalars_.column(id)), id));
    }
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
  if (!all.is_recursive) return aliased(union_of(selects));
  return aliased(fmt::format("WITH RECURSIVE rounds{0} AS ({1}) SELECT * FROM rounds{0}", all.columns[0],
                             union_of(selects)));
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
