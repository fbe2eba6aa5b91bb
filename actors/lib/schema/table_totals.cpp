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

}  // namespace

void add_segment(table_version& table, std::shared_ptr<const segment> added) {
  table.rows += added->live_rows();
  if (added->delta) {
    table.delta_bytes += added->file.bytes + added->columns.size() * distinct_sketch::register_count;
  }
  for (std::size_t i = 0; i < table.statistics.size(); ++i) {
    const column_definition& column = table.definition.columns[i];
    if (const column_statistics* stored = added->statistics_of(column.id)) {
      table.statistics[i].merge(*stored, column.type.held_as());
    } else {
      table.statistics[i].merge(initial_statistics(column, added->rows), column.type.held_as());
    }
  }
  table.segments.push_back(std::move(added));
}

void set_segments(table_version& table, segment_list all) {
  table.segments.clear();
  table.statistics.clear();
  table.rows = 0;
  table.delta_bytes = 0;
  for (const auto& column : table.definition.columns) table.statistics.push_back({.column_id = column.id});
  for (auto& each : all) add_segment(table, std::move(each));
}

}  // namespace sixty::schema
