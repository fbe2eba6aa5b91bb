#include "actors/catalog/apply_change.hpp"

#include "actors/catalog/catalog_format.hpp"
#include "actors/catalog/stored_statistics.hpp"
#include "actors/common/secrets.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

database_entry& database_with_id(snapshot& view, object_id id) {
  for (auto& [key, database] : view.databases) {
    if (database.id == id) return database;
  }
  fail(errc::unknown_database, "The database was dropped while this statement ran.");
}

std::pair<database_entry&, schema_entry&> schema_with_id(snapshot& view, object_id id) {
  for (auto& [database_key, database] : view.databases) {
    for (auto& [key, schema] : database.schemas) {
      if (schema.id == id) return {database, schema};
    }
  }
  fail(errc::unknown_schema, "The schema was dropped while this statement ran.");
}

object_id id_of(const table_ptr& table) { return table->definition.id; }
object_id id_of(const view_entry& view) { return view.id; }

/// A table or a view, as `objects` says, and its schema.
template <class Object>
std::pair<schema_entry&, Object&> object_with_id(snapshot& view,
                                                 std::map<std::string, Object> schema_entry::* objects,
                                                 object_id id) {
  for (auto& [database_key, database] : view.databases) {
    for (auto& [schema_key, schema] : database.schemas) {
      for (auto& [key, object] : schema.*objects) {
        if (id_of(object) == id) return {schema, object};
      }
    }
  }
  fail(errc::unknown_object, "The table or view was dropped while this statement ran.");
}

/// The key for a name that neither a table nor a view of the schema has.
std::string free_key(const schema_entry& schema, const std::string& name) {
  std::string key = name_key(name);
  if (schema.tables.contains(key) || schema.views.contains(key)) {
    fail(errc::object_exists, "There is already an object named '{}' in the schema '{}'.", name, schema.name);
  }
  return key;
}

struct applier {
  snapshot& next;
  sqlite::database& file;

  object_id next_object_id() const {
    return file.integer("UPDATE warehouse SET last_object_id = last_object_id + 1 RETURNING last_object_id");
  }

  /// A copy of the table, in the original's place, for this commit to change.
  table_version& new_version_of(object_id id) const {
    table_ptr& table = object_with_id(next, &schema_entry::tables, id).second;
    const auto copy = std::make_shared<table_version>(*table);
    table = copy;
    return *copy;
  }

  void operator()(const change::create_database& wanted) const {
    const database_entry database{next_object_id(), wanted.name, wanted.collation_name};
    if (!next.databases.emplace(name_key(wanted.name), database).second) {
      fail(errc::database_exists, "The database '{}' already exists.", wanted.name);
    }
    file.run("INSERT INTO databases VALUES (?, ?, ?)", {database.id, database.name, database.collation_name});
    (*this)(change::create_schema{database.id, std::string(default_schema)});
  }

  void operator()(const change::drop_database& wanted) const {
    const database_entry database = database_with_id(next, wanted.id);
    for (const auto& [schema_key, schema] : database.schemas) {
      for (const auto& [key, table] : schema.tables) (*this)(change::drop_table{id_of(table)});
      for (const auto& [key, view] : schema.views) (*this)(change::drop_view{view.id});
      (*this)(change::drop_schema{schema.id});
    }
    file.run("DELETE FROM databases WHERE id = ?", {wanted.id});
    next.databases.erase(name_key(database.name));
  }

  void operator()(const change::create_schema& wanted) const {
    const schema_entry schema{next_object_id(), wanted.name};
    if (!database_with_id(next, wanted.database_id).schemas.emplace(name_key(schema.name), schema).second) {
      fail(errc::object_exists, "There is already a schema named '{}' in the database.", wanted.name);
    }
    file.run("INSERT INTO schemas VALUES (?, ?, ?)", {schema.id, wanted.database_id, schema.name});
  }

  void operator()(const change::drop_schema& wanted) const {
    auto [database, schema] = schema_with_id(next, wanted.id);
    if (!schema.tables.empty() || !schema.views.empty()) {
      fail(errc::schema_not_empty,
           "Cannot drop the schema '{}', because it holds '{}'. Drop its tables and views first.",
           schema.name,
           schema.tables.empty() ? schema.views.begin()->second.name
                                 : schema.tables.begin()->second->definition.name);
    }
    file.run("DELETE FROM schemas WHERE id = ?", {wanted.id});
    database.schemas.erase(name_key(schema.name));
  }

  void operator()(const change::create_table& wanted) const {
    table_definition table = wanted.definition;
    table.id = next_object_id();
    schema_entry& schema = schema_with_id(next, table.schema_id).second;
    schema.tables.emplace(free_key(schema, table.name), std::make_shared<table_version>(table));
    insert_table(file, table);
    add(table.id, wanted.segments);
  }

  void operator()(const change::drop_table& wanted) const {
    (*this)(change::truncate_table{wanted.id});
    auto [schema, table] = object_with_id(next, &schema_entry::tables, wanted.id);
    file.run("DELETE FROM tables WHERE id = ?", {wanted.id});
    schema.tables.erase(name_key(table->definition.name));
  }

  void operator()(const change::truncate_table& wanted) const {
    new_version_of(wanted.id).remove_all_segments();
    file.run("UPDATE segments SET removed_by = ? WHERE table_id = ? AND removed_by IS NULL",
             {next.commit, wanted.id});
  }

  void operator()(const change::record_load& wanted) const {
    table_version& table = new_version_of(
        wanted.table_id != 0 ? wanted.table_id : file.integer("SELECT last_object_id FROM warehouse"));
    auto ids = std::make_shared<std::set<std::string>>(*table.load_ids);
    if (!ids->insert(wanted.id).second) {
      fail(errc::load_repeated, "A load with this id has been applied already.");
    }
    table.load_ids = std::move(ids);
    file.run("INSERT INTO applied_loads VALUES (?, ?)", {table.definition.id, wanted.id});
  }

  void operator()(const change::add_segments& wanted) const { add(wanted.table_id, wanted.segments); }

  void add(object_id id, const std::vector<segment>& segments) const {
    table_version& table = new_version_of(id);
    for (const auto& added : segments) {
      insert_segment(file, id, added, next.commit);
      table.add(std::make_shared<const segment>(added));
    }
  }

  void operator()(const change::rename_table& wanted) const {
    table_definition& table = new_version_of(wanted.id).definition;
    schema_entry& schema = schema_with_id(next, table.schema_id).second;
    auto entry = schema.tables.extract(name_key(std::exchange(table.name, wanted.name)));
    entry.key() = free_key(schema, wanted.name);
    schema.tables.insert(std::move(entry));
    file.run("UPDATE tables SET name = ? WHERE id = ?", {wanted.name, wanted.id});
  }

  void operator()(const change::create_index& wanted) const {
    if (!new_version_of(wanted.table_id)
             .definition.indexes.emplace(name_key(wanted.index.name), wanted.index)
             .second) {
      fail(errc::index_exists, "The table already has an index named '{}'.", wanted.index.name);
    }
    insert_index(file, wanted.table_id, wanted.index);
  }

  void operator()(const change::drop_index& wanted) const {
    const auto dropped = new_version_of(wanted.table_id).definition.indexes.extract(name_key(wanted.name));
    if (!dropped) fail(errc::nothing_to_drop, "The index was dropped while this statement ran.");
    delete_index(file, wanted.table_id, dropped.mapped().name);
  }

  void operator()(const change::set_statistics& wanted) const {
    const named_statistics& made = wanted.measured;
    if (!wanted.is_new) (*this)(change::drop_statistics{wanted.table_id, made.name});
    if (!new_version_of(wanted.table_id)
             .histograms.emplace(name_key(made.name), std::make_shared<named_statistics>(made))
             .second) {
      fail(errc::statistics_exist, "The table already has statistics named '{}'.", made.name);
    }
    insert_statistics(file, wanted.table_id, made);
  }

  void operator()(const change::drop_statistics& wanted) const {
    const auto dropped = new_version_of(wanted.table_id).histograms.extract(name_key(wanted.name));
    if (!dropped) fail(errc::nothing_to_drop, "The statistics were dropped while this statement ran.");
    delete_statistics(file, wanted.table_id, dropped.mapped()->name);
  }

  void operator()(const change::create_view& wanted) const {
    const view_entry view{next_object_id(), wanted.name, wanted.text};
    schema_entry& schema = schema_with_id(next, wanted.schema_id).second;
    schema.views.emplace(free_key(schema, view.name), view);
    file.run("INSERT INTO views VALUES (?, ?, ?, ?, strftime('%Y-%m-%d %H:%M:%f'))",
             {view.id, schema.id, view.name, view.text});
  }

  void operator()(const change::rename_view& wanted) const {
    auto [schema, view] = object_with_id(next, &schema_entry::views, wanted.id);
    auto entry = schema.views.extract(name_key(std::exchange(view.name, wanted.name)));
    entry.key() = free_key(schema, wanted.name);
    schema.views.insert(std::move(entry));
    file.run("UPDATE views SET name = ? WHERE id = ?", {wanted.name, wanted.id});
  }

  void operator()(const change::drop_view& wanted) const {
    auto [schema, view] = object_with_id(next, &schema_entry::views, wanted.id);
    file.run("DELETE FROM views WHERE id = ?", {wanted.id});
    schema.views.erase(name_key(view.name));
  }

  void operator()(const change::set_password& wanted) const {
    login_entry& login = next.logins.at(name_key(wanted.login));
    login.password_hash = hash_password(wanted.password);
    file.run("UPDATE logins SET password_hash = ? WHERE name = ?", {login.password_hash, login.name});
  }
};

}  // namespace

void apply_change(const change::any& wanted, snapshot& next, sqlite::database& file) {
  std::visit(applier{next, file}, wanted);
}

}  // namespace sixty
