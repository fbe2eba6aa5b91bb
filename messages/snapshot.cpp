#include "messages/snapshot.hpp"
#include "messages/values/hash.hpp"

namespace sixty {

namespace {

/// Of rows that were stored without the column.
column_statistics initial_statistics(const column_definition& column, std::uint64_t rows) {
  const value initial = column.initial_value();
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

table_version::table_version(table_definition defined) : definition(std::move(defined)) { set_segments({}); }

void table_version::set_segments(const segment_list& all) {
  segment_list kept = all;  // It may be our own.
  segments.clear();
  statistics.clear();
  rows = delta_bytes = 0;
  for (const auto& column : definition.columns) statistics.push_back({.column_id = column.id});
  for (auto& each : kept) add(std::move(each));
}

void table_version::add(std::shared_ptr<const segment> added) {
  rows += added->live_rows();
  if (added->delta) {
    delta_bytes += added->file.bytes + added->columns.size() * distinct_sketch::register_count;
  }
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    const column_definition& column = definition.columns[i];
    if (const column_statistics* stored = added->statistics_of(column.id)) {
      statistics[i].merge(*stored, column.type.held_as());
    } else {
      statistics[i].merge(initial_statistics(column, added->rows), column.type.held_as());
    }
  }
  segments.push_back(std::move(added));
}

std::vector<schema_object> objects_of(const database_entry& database) {
  std::vector<schema_object> all;
  for (const auto& [schema_key, schema] : database.schemas) {
    for (const auto& [key, table] : schema.tables) {
      all.push_back({table->definition.id, &schema, table->definition.name, "U", table.get()});
    }
    for (const auto& [key, view] : schema.views) {
      all.push_back({view.id, &schema, view.name, view.type, nullptr, &view});
    }
  }
  return all;
}

std::pair<const database_entry*, const schema_entry*> holders_of(const snapshot& view, object_id id) {
  for (const auto& [database_key, database] : view.databases) {
    for (const auto& [schema_key, schema] : database.schemas) {
      if (schema.tables.with_id(id) != nullptr || schema.views.with_id(id) != nullptr)
        return {&database, &schema};
    }
  }
  return {};
}

table_ptr table_with_id(const snapshot& view, object_id id) {
  const schema_entry* schema = holders_of(view, id).second;
  const table_ptr* table = schema != nullptr ? schema->tables.with_id(id) : nullptr;
  return table != nullptr ? *table : nullptr;
}

database_entry empty_temporary_database(const snapshot& view) {
  return {temporary_database_id,
          std::string(temporary_database),
          view.defaults.collation_name,
          {{name_key(default_schema), {temporary_schema_id, std::string(default_schema)}}}};
}

std::vector<schema_object> constraints_of(const database_entry& database) {
  std::vector<schema_object> all;
  for (const auto& owner : objects_of(database)) {
    if (owner.table == nullptr) continue;
    const auto add = [&](const std::string& name, std::string_view type, const column_definition* column,
                         const index_definition* key) {
      constexpr std::uint64_t first_id = 1 << 30;
      const std::uint64_t hash =
          combine_hashes(owner.id, hash_value(value::of_bytes(name), sql_type::of(type_id::nvarchar)));
      all.push_back({static_cast<object_id>(first_id + hash % first_id), owner.schema, name, type, nullptr,
                     nullptr, owner.table, column, key});
    };
    for (const auto& column : owner.table->definition.columns) {
      if (!column.default_text.empty()) add(column.default_name, "D", &column, nullptr);
    }
    for (const auto& [key, index] : owner.table->definition.indexes) {
      if (index.what != index_definition::kind::index) {
        add(index.name, index.what == index_definition::kind::unique ? "UQ" : "PK", nullptr, &index);
      }
    }
  }
  return all;
}

}  // namespace sixty
