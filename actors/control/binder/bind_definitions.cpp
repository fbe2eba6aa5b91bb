#include "actors/control/binder/bind_definitions.hpp"

#include <algorithm>

#include "actors/control/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using tsql::fail_at;

constexpr std::size_t max_columns = 1024;
constexpr std::size_t max_hash_columns = 8;

column_definition bind_column(const tsql::column_declaration& written, std::int32_t id,
                              const table_defaults& defaults) {
  tsql::identifier collation = written.collation.value_or(tsql::identifier{defaults.collation_name});
  if (same_word(collation.text, "DATABASE_DEFAULT")) collation.text = defaults.collation_name;
  const sql_type type = resolve_type(written.type, 1, resolve_collation(collation));
  if (written.collation && !type.is_text()) {
    fail_at(collation.where, errc::collation_on_non_text, "COLLATE applies to text, not {}.",
            name_of(type.id));
  }
  return {id, written.name.text, type, written.nullable, type.is_text() ? collation.text : ""};
}

std::vector<index_key> bind_key(const tsql::table_option& option, const table_definition& table) {
  std::vector<std::string> known;
  known.reserve(table.columns.size());
  for (const auto& column : table.columns) known.push_back(column.name);
  std::vector<index_key> key;
  for (const auto& [name, descending] : option.columns) {
    const auto found = std::ranges::find(table.columns, name_key(name.text),
                                         [](const auto& column) { return name_key(column.name); });
    if (found == table.columns.end()) {
      fail_at(name.where, errc::unknown_key_column, "The table has no column '{}'.{}", name.text,
              suggestion(name.text, known));
    }
    if (std::ranges::count(key, found->id, &index_key::column_id) > 0) {
      fail_at(name.where, errc::duplicate_key_column, "The key lists '{}' twice.", name.text);
    }
    key.push_back({found->id, descending});
  }
  return key;
}

template <class Enum>
Enum kind_of(const tsql::table_option& option, const std::vector<std::string>& names) {
  return static_cast<Enum>(std::ranges::find(names, option.kind) - names.begin());
}

bool is_built_in_schema(const std::string& name) {
  return same_name(name, default_schema) || same_name(name, "sys") || same_name(name, "INFORMATION_SCHEMA");
}

}  // namespace

change_list bind_changes(const tsql::create_table_statement& written, const object_names& objects) {
  const tsql::position where = written.name.where;
  const found_table place = objects.find(written.name);
  if (place.schema == nullptr) {
    fail_at(where, errc::unknown_schema, "The schema '{0}' does not exist. Make it with CREATE SCHEMA {0}.",
            schema_part(written.name));
  }
  if (place.table) {
    fail_at(where, errc::object_exists, "There is already an object named '{}' in the database.",
            place.name());
  }
  if (written.columns.size() > max_columns) {
    fail_at(where, errc::too_many_columns, "A table can have {} columns at most.", max_columns);
  }

  const table_defaults& defaults = objects.view().defaults;
  table_definition table{.schema_id = place.schema->id,
                         .name = written.name.parts.back(),
                         .distribution = defaults.distribution,
                         .storage = defaults.storage};
  std::set<std::string> seen;
  for (const auto& column : written.columns) {
    if (!seen.insert(name_key(column.name.text)).second) {
      fail_at(column.name.where, errc::duplicate_column, "The table has two columns called '{}'.",
              column.name.text);
    }
    table.columns.push_back(bind_column(column, static_cast<std::int32_t>(seen.size()), defaults));
  }
  if (written.storage) {
    table.storage = kind_of<storage_kind>(*written.storage, storage_names);
    table.order = bind_key(*written.storage, table);
  }
  if (written.distribution) {
    table.distribution = kind_of<distribution_kind>(*written.distribution, distribution_names);
    for (const auto& key : bind_key(*written.distribution, table)) {
      table.hash_columns.push_back(key.column_id);
    }
    if (table.hash_columns.size() > max_hash_columns) {
      fail_at(written.distribution->where, errc::bad_table_option, "HASH takes {} columns at most.",
              max_hash_columns);
    }
  }
  return {change::create_table{std::move(table)}};
}

change_list bind_changes(const tsql::drop_table_statement& written, const object_names& objects) {
  std::set<object_id> dropped;
  for (const auto& name : written.names) {
    if (const table_ptr table = objects.find(name).table) {
      dropped.insert(table->definition.id);
    } else if (!written.if_exists) {
      fail_at(name.where, errc::nothing_to_drop, "Cannot drop the table, because it does not exist. {}",
              objects.describe_missing(name));
    }
  }
  change_list changes;
  for (const object_id id : dropped) changes.emplace_back(change::drop_table{id});
  return changes;
}

change_list bind_changes(const tsql::create_schema_statement& written, const object_names& objects) {
  const auto& [name, where] = written.name;
  if (is_built_in_schema(name)) {
    fail_at(where, errc::object_exists, "There is already a schema named '{}' in the database.", name);
  }
  return {change::create_schema{objects.current_database().id, name}};
}

change_list bind_changes(const tsql::drop_schema_statement& written, const object_names& objects) {
  const auto& [name, where] = written.name;
  if (is_built_in_schema(name)) {
    fail_at(where, errc::nothing_to_drop, "Cannot drop the schema '{}', because it is built in.", name);
  }
  if (const schema_entry* schema = find_named(objects.current_database().schemas, name)) {
    return {change::drop_schema{schema->id}};
  }
  if (!written.if_exists) {
    fail_at(where, errc::nothing_to_drop, "Cannot drop the schema '{}', because it does not exist.", name);
  }
  return {};
}

change_list bind_changes(const tsql::set_password_statement& written, const object_names& objects) {
  const auto& [name, where] = written.login;
  if (find_named(objects.view().logins, name) == nullptr) {
    fail_at(where, errc::unknown_principal, "The login '{}' does not exist.", name);
  }
  if (written.password.empty()) fail_at(where, errc::syntax, "A password cannot be empty.");
  return {change::set_password{name, written.password}};
}

}  // namespace sixty
