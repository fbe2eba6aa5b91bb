#include "messages/snapshot.hpp"

namespace sixty {

table_version::table_version(table_definition defined) : definition(std::move(defined)) {
  remove_all_segments();
}

void table_version::remove_all_segments() {
  segments.clear();
  statistics.clear();
  rows = delta_bytes = 0;
  for (const auto& column : definition.columns) statistics.push_back({.column_id = column.id});
}

void table_version::add(std::shared_ptr<const segment> added) {
  rows += added->rows;
  if (added->delta) {
    delta_bytes += added->file.bytes + added->columns.size() * distinct_sketch::register_count;
  }
  for (const auto& column : added->columns) {
    const std::size_t position = definition.position_of(column.column_id);
    statistics.at(position).merge(column, definition.columns[position].type.held_as());
  }
  segments.push_back(std::move(added));
}

std::vector<schema_object> objects_of(const database_entry& database) {
  std::vector<schema_object> all;
  for (const auto& [schema_key, schema] : database.schemas) {
    for (const auto& [key, table] : schema.tables) {
      all.push_back({table->definition.id, &schema, table->definition.name, "U", table.get()});
    }
    for (const auto& [key, view] : schema.views) all.push_back({view.id, &schema, view.name, "V"});
  }
  return all;
}

}  // namespace sixty
