#include "actors/control/binder/bind_definitions.hpp"

#include <algorithm>

#include "actors/control/binder/bind_from.hpp"
#include "actors/control/binder/bind_query.hpp"
#include "actors/control/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using tsql::fail_at;

constexpr std::size_t max_columns = 1024;
constexpr std::size_t max_hash_columns = 8;

column_definition bind_column(const tsql::column_declaration& written, std::int32_t id,
                              const std::string& default_collation) {
  tsql::identifier collation = written.collation.value_or(tsql::identifier{default_collation});
  if (same_word(collation.text, "DATABASE_DEFAULT")) collation.text = default_collation;
  const sql_type type = resolve_type(written.type, 1, resolve_collation(collation));
  if (written.collation && !type.is_text()) {
    fail_at(collation.where, errc::collation_on_non_text, "COLLATE applies to text, not {}.",
            name_of(type.id));
  }
  return {id, written.name.text, type, written.nullable, type.is_text() ? collation.text : ""};
}

std::vector<index_key> bind_key(const tsql::table_option& option, const table_definition& table) {
  std::vector<index_key> key;
  for (const auto& [name, descending] : option.columns) {
    const std::int32_t id = column_named(table, name, errc::unknown_key_column).id;
    if (std::ranges::count(key, id, &index_key::column_id) > 0) {
      fail_at(name.where, errc::duplicate_key_column, "The key lists '{}' twice.", name.text);
    }
    key.push_back({id, descending});
  }
  return key;
}

/// Where an object of this name would go.
found_table place_for(const tsql::dotted_name& name, const object_names& objects) {
  found_table place = objects.find(name);
  if (place.schema == nullptr) {
    fail_at(name.where, errc::unknown_schema,
            "The schema '{0}' does not exist. Make it with CREATE SCHEMA {0}.", schema_part(name));
  }
  if (place.table || place.view != nullptr) {
    fail_at(name.where, errc::object_exists, "There is already an object named '{}' in the database.",
            place.name());
  }
  return place;
}

template <class Enum>
Enum kind_of(const tsql::table_option& option, const std::vector<std::string>& names) {
  return static_cast<Enum>(std::ranges::find(names, option.kind) - names.begin());
}

bool is_built_in_schema(const std::string& name) {
  return same_name(name, default_schema) || same_name(name, "sys") || same_name(name, "INFORMATION_SCHEMA");
}

}  // namespace

table_definition define_table(const tsql::dotted_name& name, std::vector<column_definition> columns,
                              const tsql::table_options& options, const object_names& objects) {
  if (columns.size() > max_columns) {
    fail_at(name.where, errc::too_many_columns, "A table can have {} columns at most.", max_columns);
  }
  const table_defaults& defaults = objects.view().defaults;
  table_definition table{.schema_id = place_for(name, objects).schema->id,
                         .name = name.parts.back(),
                         .columns = std::move(columns),
                         .distribution = defaults.distribution,
                         .storage = defaults.storage};
  if (options.storage) {
    table.storage = kind_of<storage_kind>(*options.storage, storage_names);
    table.order = bind_key(*options.storage, table);
  }
  if (options.distribution) {
    table.distribution = kind_of<distribution_kind>(*options.distribution, distribution_names);
    for (const auto& key : bind_key(*options.distribution, table)) {
      table.hash_columns.push_back(key.column_id);
    }
    if (table.hash_columns.size() > max_hash_columns) {
      fail_at(options.distribution->where, errc::bad_table_option, "HASH takes {} columns at most.",
              max_hash_columns);
    }
  }
  return table;
}

change_list bind_changes(const tsql::create_table_statement& written, const object_names& objects) {
  std::set<std::string> seen;
  std::vector<column_definition> columns;
  for (const auto& column : written.columns) {
    if (!seen.insert(name_key(column.name.text)).second) {
      fail_at(column.name.where, errc::duplicate_column, "The table has two columns called '{}'.",
              column.name.text);
    }
    columns.push_back(bind_column(column, static_cast<std::int32_t>(seen.size()),
                                  objects.find(written.name).database->collation_name));
  }
  return {change::create_table{define_table(written.name, std::move(columns), written.options, objects)}};
}

change_list bind_changes(const tsql::create_view_statement& written, const object_names& objects) {
  const found_table place = place_for(written.name, objects);
  const object_names own = objects.in_database(place.database->name);
  statement_binding trial;
  auto columns = bind_subquery(written.body, {trial, own}).outputs;
  name_columns(columns, written.columns, {written.name.parts.back(), written.name.where});
  return {change::create_view{place.schema->id, written.name.parts.back(), written.text}};
}

change_list bind_changes(const tsql::drop_objects_statement& written, const object_names& objects) {
  std::set<object_id> dropped;
  for (const auto& name : written.names) {
    const found_table found = objects.find(name);
    if (written.are_views ? found.table != nullptr : found.view != nullptr) {
      fail_at(name.where, errc::wrong_object_kind, "'{}' is a {}. Use DROP {}.", found.name(),
              found.table ? "table" : "view", found.table ? "TABLE" : "VIEW");
    }
    if (found.table || found.view != nullptr) {
      dropped.insert(found.table ? found.table->definition.id : found.view->id);
    } else if (!written.if_exists) {
      fail_at(name.where, errc::nothing_to_drop, "Cannot drop it, because it does not exist. {}",
              objects.describe_missing(name));
    }
  }
  change_list changes;
  for (const object_id id : dropped) {
    changes.push_back(written.are_views ? change::any(change::drop_view{id}) : change::drop_table{id});
  }
  return changes;
}

change_list bind_changes(const tsql::rename_statement& written, const object_names& objects) {
  if (written.new_name.text.starts_with('#')) {
    tsql::fail_unsupported(written.new_name.where, "temporary tables");
  }
  if (const view_entry* view = objects.find(written.name).view) {
    return {change::rename_view{view->id, written.new_name.text}};
  }
  return {change::rename_table{objects.table(written.name).table->definition.id, written.new_name.text}};
}

change_list bind_changes(const tsql::create_index_statement& written, const object_names& objects) {
  const table_definition& table = objects.table(written.table).table->definition;
  return {change::create_index{table.id, {written.name.text, bind_key(written.key, table)}}};
}

change_list bind_changes(const tsql::drop_index_statement& written, const object_names& objects) {
  const table_ptr table = objects.find(written.table).table;
  if (table && table->definition.indexes.contains(name_key(written.name.text))) {
    return {change::drop_index{table->definition.id, written.name.text}};
  }
  if (!written.if_exists) {
    fail_at(written.name.where, errc::nothing_to_drop,
            "Cannot drop the index '{}', because it does not exist.", written.name.text);
  }
  return {};
}

const named_statistics& statistics_named(const table_version& table, const tsql::identifier& name,
                                         errc if_missing) {
  const auto* found = find_named(table.histograms, name.text);
  if (found == nullptr) {
    fail_at(name.where, if_missing, "The table '{}' has no statistics named '{}'.", table.definition.name,
            name.text);
  }
  return **found;
}

std::optional<change::set_statistics> bind_measure(const tsql::measure_statement& written,
                                                   const table_version& table) {
  constexpr std::size_t most_columns = 32;
  if (!written.name) return std::nullopt;
  const tsql::identifier& name = *written.name;
  change::set_statistics made{table.definition.id, {name.text}, !written.columns.empty()};
  if (!made.is_new) {
    if (table.definition.indexes.contains(name_key(name.text)) &&
        !table.histograms.contains(name_key(name.text))) {
      return std::nullopt;
    }
    const named_statistics& old = statistics_named(table, name, errc::unknown_statistics);
    made.measured.name = old.name;
    made.measured.filter = old.filter;
    for (const auto& column : old.columns) made.measured.columns.push_back({column.column_id});
    return made;
  }
  if (written.columns.size() > most_columns) {
    fail_at(name.where, errc::too_many_columns, "Statistics can have {} columns at most.", most_columns);
  }
  made.measured.filter = written.filter;
  tsql::table_option key;
  for (const auto& column : written.columns) key.columns.push_back({column});
  for (const auto& column : bind_key(key, table.definition)) {
    made.measured.columns.push_back({column.column_id});
  }
  return made;
}

change_list bind_changes(const tsql::drop_statistics_statement& written, const object_names& objects) {
  change_list changes;
  for (const auto& [table_name, name] : written.names) {
    const table_ptr table = objects.table(table_name).table;
    changes.emplace_back(change::drop_statistics{table->definition.id,
                                                 statistics_named(*table, name, errc::nothing_to_drop).name});
  }
  return changes;
}

change_list bind_changes(const tsql::create_database_statement& written, const object_names& objects) {
  const auto& [name, where] = written.name;
  if (same_name(name, "master") || same_name(name, "tempdb")) {
    fail_at(where, errc::database_exists, "The name '{}' is reserved.", name);
  }
  const tsql::identifier collation =
      written.collation.value_or(tsql::identifier{objects.view().defaults.collation_name});
  resolve_collation(collation);
  return {change::create_database{name, collation.text}};
}

change_list bind_changes(const tsql::drop_database_statement& written, const object_names& objects) {
  const auto& [name, where] = written.name;
  const database_entry* database = find_named(objects.view().databases, name);
  if (database == nullptr && !written.if_exists) {
    fail_at(where, errc::nothing_to_drop, "Cannot drop the database '{}', because it does not exist.", name);
  }
  if (database == nullptr) return {};
  if (same_name(name, default_database)) {
    fail_at(where, errc::database_in_use, "Cannot drop the database '{}', where sessions start.", name);
  }
  if (database == &objects.current_database()) {
    fail_at(where, errc::database_in_use, "Cannot drop the database '{}' while this session uses it.", name);
  }
  return {change::drop_database{database->id}};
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
