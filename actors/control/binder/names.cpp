#include "actors/control/binder/names.hpp"

#include "messages/base/words.hpp"

namespace sixty {

std::string schema_part(const tsql::dotted_name& name) {
  const auto& parts = name.parts;
  return parts.size() < 2 || parts[parts.size() - 2].empty() ? std::string(default_schema)
                                                             : parts[parts.size() - 2];
}

const database_entry& object_names::database_named(const std::string& name, tsql::position where) const {
  const database_entry* found = find_named(view_.databases, name);
  if (found == nullptr) {
    tsql::fail_at(where, errc::unknown_database, "The database '{}' does not exist.", name);
  }
  return *found;
}

collation object_names::default_collation() const {
  return find_collation(view_.defaults.collation_name).value_or(collation());
}

found_table object_names::find(const tsql::dotted_name& name) const {
  if (name.parts.size() > 3) tsql::fail_unsupported(name.where, "names of other servers");
  if (name.parts.back().starts_with('#')) tsql::fail_unsupported(name.where, "temporary tables");
  const std::string schema = schema_part(name);
  if (same_name(schema, "sys") || same_name(schema, "INFORMATION_SCHEMA")) {
    tsql::fail_unsupported(name.where, "system views");
  }
  found_table found{&database_named(name.parts.size() == 3 ? name.parts[0] : database_, name.where)};
  found.schema = find_named(found.database->schemas, schema);
  if (const table_ptr* table =
          found.schema != nullptr ? find_named(found.schema->tables, name.parts.back()) : nullptr) {
    found.table = *table;
  }
  return found;
}

found_table object_names::table(const tsql::dotted_name& name) const {
  found_table found = find(name);
  if (!found.table) tsql::fail_at(name.where, errc::unknown_object, "{}", describe_missing(name));
  return found;
}

std::string object_names::describe_missing(const tsql::dotted_name& name) const {
  std::vector<std::string> bare_names;
  std::string same_elsewhere;
  for (const auto& [schema_key, schema] : find(name).database->schemas) {
    for (const auto& [key, table] : schema.tables) {
      if (same_name(schema.name, schema_part(name))) bare_names.push_back(table->definition.name);
      if (key == name_key(name.parts.back())) {
        same_elsewhere = fmt::format(" Did you mean '{}.{}'?", schema.name, table->definition.name);
      }
    }
  }
  return fmt::format("Invalid object name '{}'.{}", join(name.parts, "."),
                     same_elsewhere.empty() ? suggestion(name.parts.back(), bare_names) : same_elsewhere);
}

}  // namespace sixty
