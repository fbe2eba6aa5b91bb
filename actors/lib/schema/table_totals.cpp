#include "actors/lib/schema/table_totals.hpp"

#include "actors/lib/values/stored_constants.hpp"

namespace sixty::schema {
namespace {

/// Of rows that were stored without the column.
column_statistics initial_statistics(const column_definition& column, std::uint64_t rows) {
  const value initial = values::initial_value(column);
  const layout held = column.type.held_as();
  column_statistics made{column.id, initial.null ? rows : 0, rows * (width_of(held) + initial.bytes.size())};
  made.text_traits = initial.null ? 0 : text_trait::any;
  if (initial.null || held == layout::bytes) return made;
  made.least.resize(width_of(held));
  store_value(held, made.least.data(), 0, initial);
  made.greatest = made.least;
  return made;
}

/// Rows that are left out may be nearly all of a segment's. A count that is not 0 never becomes 0.
void scale_to_own_rows(column_summary& column, std::uint64_t own_rows, std::uint64_t rows) {
  for (std::uint64_t* count : {&column.nulls, &column.bytes}) {
    *count = (*count * own_rows + rows - 1) / rows;
  }
  // It may be a value that only another table has.
  column.commonest = {};
  column.commonest_rows = 0;
}

}  // namespace

void add_segment(table_version& table, segment_ptr added) {
  constexpr std::uint64_t bookkeeping_of_a_column = 256;
  table.rows += added->live_rows();
  if (added->delta) {
    table.delta_bytes += added->file.bytes + added->delta->columns.size() * bookkeeping_of_a_column;
  }
  const std::uint64_t own_rows = added->own_rows();
  std::vector<column_summary> stored = added->columns.unpack();
  auto next = stored.begin();
  for (std::size_t i = 0; i < table.statistics.size(); ++i) {
    const column_definition& column = table.definition.columns[i];
    while (next != stored.end() && next->column_id < column.id) ++next;
    if (next == stored.end() || next->column_id != column.id) {
      table.statistics[i].merge(initial_statistics(column, own_rows), column.type.held_as());
      continue;
    }
    if (own_rows < added->rows) scale_to_own_rows(*next, own_rows, added->rows);
    table.statistics[i].merge(*next, column.type.held_as());
  }
  table.segments.push_back(std::move(added));
}

void add_written(table_version& table, const segment& written) {
  for (const auto& column :
       written.sketches.empty() ? std::vector<column_summary>() : written.columns.unpack()) {
    merge_sketch(table, column.column_id, written.sketches.at(column.position));
  }
  add_segment(table, std::make_shared<const segment>(written.file, written.rows, written.columns,
                                                     written.delta, written.partition, written.runs));
}

void merge_sketch(table_version& table, std::int32_t column_id, const distinct_sketch& sketch) {
  const auto found = std::ranges::lower_bound(table.statistics, column_id, {}, &column_statistics::column_id);
  if (found != table.statistics.end() && found->column_id == column_id) found->sketch.merge(sketch);
}

void set_segments(table_version& table, segment_list all) {
  const std::vector<column_statistics> before = std::exchange(table.statistics, {});
  table.segments.clear();
  table.rows = 0;
  table.delta_bytes = 0;
  for (const auto& column : table.definition.columns) table.statistics.push_back({.column_id = column.id});
  if (all.empty()) return;
  for (const auto& column : before) merge_sketch(table, column.column_id, column.sketch);
  for (auto& each : all) add_segment(table, std::move(each));
}

}  // namespace sixty::schema
