#include "messages/catalog/snapshot.hpp"

namespace sixty {

table_version::table_version(table_definition defined) : definition(std::move(defined)) {
  for (const auto& column : definition.columns) statistics.push_back({.column_id = column.id});
}

std::vector<schema_object> objects_of(const database_entry& database) {
  std::vector<schema_object> all;
  for (const auto& [schema_key, schema] : database.schemas) {
    for (const auto& [key, table] : schema.tables) {
      if (table->definition.view_id != 0) continue;
      all.push_back({table->definition.id, &schema, table->definition.name, "U", table.get()});
    }
    for (const auto& [key, view] : schema.views) {
      all.push_back({view.id, &schema, view.name, view.type, nullptr, &view});
    }
  }
  return all;
}

std::vector<table_ptr> stored_tables(const database_entry& database) {
  std::vector<table_ptr> all;
  for (const auto& [schema_key, schema] : database.schemas) {
    for (const auto& [key, table] : schema.tables) {
      if (!table->definition.external) all.push_back(table);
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

}  // namespace sixty
