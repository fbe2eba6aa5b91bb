// The step builder's fragments that start from rows at rest.

#include <algorithm>

#include "actors/lib/sql/lowering/step_builder.hpp"
#include "actors/lib/sql/optimizer/folder_pruning.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::lowering {
namespace {

/// Fewer are not worth dividing among workers.
constexpr std::uint64_t least_divided_rows = 8'192;

}  // namespace

fragment step_builder::read(step_input input, placer::planned_input planned, column_list columns,
                            std::string name) {
  const physical::scan plan{static_cast<std::uint32_t>(step_.inputs.size())};
  step_.inputs.push_back(std::move(planned));
  step_.work.inputs.push_back(std::move(input));
  fragment rows{.top = list_.add(plan, {}, columns, std::move(name)), .columns = std::move(columns)};
  rows.leaves = {rows.top};
  for (std::uint32_t i = 0; i < rows.columns.size(); ++i) rows.targets[rows.columns[i]] = {{rows.top, i}};
  return rows;
}

fragment step_builder::read_given(const batch& rows, const column_list& columns) {
  std::vector<sql_type> types;
  types.reserve(columns.size());
  for (const column_id id : columns) types.push_back(list_.types[id]);
  fragment given = read({.columns = numbered_columns(types), .given = {{.rows = rows}}}, {.is_whole = true},
                        columns, "Values");
  list_.read_whole(given);
  given.is_filtered = true;
  return given;
}

fragment step_builder::lower(const op::single_row& /*row*/, const relation& /*rows*/) {
  return read_given({.rows = 1}, {});
}

fragment step_builder::lower(const op::values& values, const relation& /*rows*/) {
  return read_given(values.rows, values.columns);
}

fragment step_builder::lower(const op::scan& scan, const relation& rows,
                             const std::vector<scalar>& conditions) {
  const table_definition& table = scan.table->definition;
  step_input input;
  column_list columns;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (!needs(rows).contains(scan.columns[i])) continue;
    input.columns.push_back(table.columns[i]);
    columns.push_back(scan.columns[i]);
  }
  if (scan.row_id && needs(rows).contains(*scan.row_id)) {
    input.columns.push_back({.id = row_id_column, .type = list_.types[*scan.row_id]});
    columns.push_back(*scan.row_id);
  }
  segment_list segments = optimizer::segments_to_read(scan, conditions, shape_.distributions);
  std::uint64_t stored_rows = 0;
  for (const auto& each : segments) stored_rows += each->rows;
  const bool is_whole = table.distribution == distribution_kind::replicate || step_.is_fused;
  auto [files, pruned_by] = optimizer::files_to_read(scan, conditions);
  if (const auto& listing = scan.table->files)
    input.files = {table.columns,   listing->format,  listing->is_hadoop,
                   *table.external, listing->rejects, std::move(pruned_by)};
  fragment found = read(std::move(input), {scan.table, std::move(segments), is_whole, std::move(files)},
                        std::move(columns), "Scan " + bracketed(table.name));
  std::get<physical::scan>(list_.at(found.top).what).conditions = found.by_position(conditions);
  found.is_filtered = !conditions.empty();
  found.divided = {.partitions = shape_.distributions, .is_by_distribution = true};
  for (const std::int32_t id : table.hash_columns)
    found.divided.keys.push_back({scan.columns[table.position_of(id)]});
  if (stored_rows < least_divided_rows && !table.external) list_.read_whole(found);
  return found;
}

fragment step_builder::lower(const op::move& move, const relation& rows) {
  if (step_.is_fused) return lower(*rows.inputs[0]);
  const auto feeder = std::ranges::find(earlier_, &rows, &placer::planned_step::moved_to);
  column_list columns = feeder->columns;
  if (columns.empty()) columns.push_back(list_.types.add(feeder->types[0]));
  const std::uint32_t number = feeder - earlier_.begin();
  fragment moved = read({.columns = feeder->work.target.columns, .moved_by_step = number},
                        {.is_whole = move.kind == op::move_kind::broadcast}, std::move(columns),
                        fmt::format("Scan [TEMP_ID_{}]", number + 1));
  moved.is_filtered = true;
  moved.divided = {.partitions = shape_.distributions, .is_by_distribution = true};
  if (move.kind == op::move_kind::shuffle && !move.heavy_hash) {
    for (const column_id key : move.keys) moved.divided.keys.push_back({key});
  }
  return moved;
}

fragment step_builder::lower(const op::shared& shared, const relation& rows) {
  const relation& input = *rows.inputs[0];
  const bool is_at_rest = !step_.is_fused && input.as<op::move>() != nullptr;
  if (is_at_rest || !input.outer.empty()) {
    fragment own = lower(input);
    rename(own, shared.columns, shared.sources, needs(rows));
    return own;
  }
  auto known = shared_.find(&input);
  if (known == shared_.end()) {
    fragment once = lower(input);
    list_.keep(once, columns_among(once, needs(input)));
    const std::uint32_t exchange = list_.store(once);
    known = shared_.try_emplace(&input, exchange, std::move(once)).first;
  }
  const auto& [exchange, stored] = known->second;
  column_list columns;
  physical::positions positions;
  for (std::size_t i = 0; i < shared.columns.size(); ++i) {
    if (!needs(rows).contains(shared.columns[i])) continue;
    columns.push_back(shared.columns[i]);
    positions.push_back(stored.position_of(shared.sources[i]));
  }
  fragment read = list_.read_stored(exchange, std::move(positions), std::move(columns));
  read.is_filtered = true;
  return read;
}

fragment step_builder::lower(const op::previous_round& round, const relation& /*rows*/) {
  return {.top = list_.add(physical::previous_round{round.sources[0]}, {}, round.columns, "Last round"),
          .columns = round.columns,
          .divided = {division::kind::single},
          .is_filtered = true};
}

}  // namespace sixty::sql::lowering
