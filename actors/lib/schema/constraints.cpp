#include "actors/lib/schema/constraints.hpp"

#include "actors/lib/values/hash.hpp"

namespace sixty::schema {
namespace {

/// Without their schema and their parent.
std::vector<schema_object> constraints_in(const table_definition& table) {
  std::vector<schema_object> all;
  const auto add = [&](const std::string& name, std::string_view type, const column_definition* column,
                       const index_definition* key) {
    constexpr std::uint64_t first_id = 1 << 30;
    const std::uint64_t hash = values::combine_hashes(
        table.id, values::hash_value(value::of_bytes(name), sql_type::of(type_id::nvarchar)));
    all.push_back({.id = static_cast<object_id>(first_id + hash % first_id),
                   .name = name,
                   .type = type,
                   .column = column,
                   .key = key});
  };
  for (const auto& column : table.columns) {
    if (!column.default_text.empty()) add(column.default_name, "D", &column, nullptr);
  }
  for (const auto& [key, index] : table.indexes) {
    if (index.what != index_definition::kind::index) {
      add(index.name, index.what == index_definition::kind::unique ? "UQ" : "PK", nullptr, &index);
    }
  }
  return all;
}

void set_listed(schema_entry& schema, const table_definition& table, bool is_listed) {
  for (const auto& each : constraints_in(table)) {
    for (const std::string& key : {name_key(each.name), std::to_string(each.id)}) {
      const auto* found = schema.constraint_owners.find(key);
      std::vector<object_id> owners = found != nullptr ? *found : std::vector<object_id>();
      std::erase(owners, table.id);
      if (is_listed) owners.push_back(table.id);
      owners.empty() ? schema.constraint_owners.erase(key)
                     : schema.constraint_owners.set(key, std::move(owners));
    }
  }
}

std::set<object_id> constraint_owners(const database_entry& database, const std::string& key) {
  std::set<object_id> owners;
  for (const auto& [schema_key, schema] : database.schemas) {
    if (const auto* found = schema.constraint_owners.find(key)) owners.insert(found->begin(), found->end());
  }
  return owners;
}

}  // namespace

std::vector<schema_object> constraints_of(const database_entry& database) {
  std::vector<schema_object> all;
  for (const auto& owner : objects_of(database)) {
    if (owner.table == nullptr) continue;
    for (schema_object& each : constraints_in(owner.table->definition)) {
      each.schema = owner.schema;
      each.parent = owner.table;
      all.push_back(each);
    }
  }
  return all;
}

void list_constraints(schema_entry& schema, const table_definition& table) {
  set_listed(schema, table, true);
}

void unlist_constraints(schema_entry& schema, const table_definition& table) {
  set_listed(schema, table, false);
}

std::set<object_id> owners_of_name(const database_entry& database, std::string_view name) {
  std::set<object_id> owners = constraint_owners(database, name_key(name));
  for (const auto& [key, schema] : database.schemas) {
    if (const table_ptr* table = schema.tables.named(name)) owners.insert((*table)->definition.id);
    if (const view_entry* view = schema.views.named(name)) owners.insert(view->id);
  }
  return owners;
}

std::set<object_id> owners_of_id(const database_entry& database, object_id id) {
  std::set<object_id> owners = constraint_owners(database, std::to_string(id));
  owners.insert(id);
  return owners;
}

database_entry part_with(const database_entry& whole, const std::set<object_id>& ids) {
  database_entry part{whole.id, whole.name, whole.collation_name, {}, whole.rules};
  for (const auto& [key, schema] : whole.schemas) {
    schema_entry& holder = part.schemas[key] = {schema.id, schema.name};
    for (const object_id id : ids) {
      if (const table_ptr* table = schema.tables.with_id(id))
        holder.tables.add(id, (*table)->definition.name, *table);
      if (const view_entry* view = schema.views.with_id(id)) holder.views.add(id, view->name, *view);
    }
  }
  return part;
}

}  // namespace sixty::schema
