#pragma once

#include <functional>
#include <memory>

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"

// SQL Server's terms for what the catalog holds, which its functions and its views share.
namespace sixty::sql::binder {

/// By name, with the synonyms numeric and sysname.
extern const std::map<std::string, int> type_numbers;

/// For one of those names, the largest type that has it.
sql_type widest_type(const std::string& name);
inline bool has_scale(const sql_type& type) {
  return (type.is_exact() || type.is_temporal()) && type.id != type_id::bit;
}
/// The identity's view of a database's objects and constraints, and then the system views. Given `only`, it
/// has no other tables and views of either kind, nor their constraints.
std::vector<schema_object> objects_in(const database_entry& database, const binding& context,
                                      const std::optional<std::set<object_id>>& only = {});
/// The same, less objects whose id that expression is known not to give.
std::vector<schema_object> objects_for(const scalar& id, const database_entry& database,
                                       const binding& context);
bool is_system_object(const schema_object& object);
/// The tables, views and system views that have that name, or have a constraint that does.
std::set<object_id> ids_named(std::string_view name, const database_entry& database, const binding& context);

struct placed_object {
  schema_object object;
  const database_entry* database = nullptr;
};
/// What a name such as OBJECT_ID takes finds from where the statement stands, if the identity may know of it.
std::optional<placed_object> object_named(std::string_view text, const binding& context);
/// Visits each object under each name that would find it.
void for_each_spelling(const binding& context,
                       const std::function<void(const std::string&, const placed_object&)>& visit);
/// The object, or a constraint's table.
schema::guarded securable_of(const schema_object& object, const database_entry& database);

/// A table's, or else those that a view or an inline function now gives. None if it no longer binds.
std::vector<column_definition> object_columns(const schema_object& object, const database_entry& database,
                                              const binding& context);

/// What a view's own text names, less what the identity may not know of.
std::vector<used_object> objects_used_by(const schema_object& view, const database_entry& database,
                                         const binding& context);

/// A procedure's or a function's definition. Null for anything else, and if it no longer parses.
std::shared_ptr<const tsql::module_definition> routine_of(const schema_object& object);

struct parameter {
  /// Empty, with the id 0, for a function's result.
  std::string name;
  int id = 0;
  sql_type type;
  bool is_output = false;
};
std::vector<parameter> parameters_of(const schema_object& object, const binding& context);

/// The table's own storage is 0 for a heap and otherwise 1. The others follow from 2, and then its
/// statistics.
struct numbered_index {
  int id = 0;
  std::string name;
  std::vector<index_key> key;
  index_definition::kind what = index_definition::kind::index;
  bool is_disabled = false;
};
std::vector<numbered_index> indexes_of(const table_definition& table);

/// Whether the identity may read the object's text.
bool shows_definition(const schema_object& object, const database_entry& database,
                      const object_names& objects);
/// A module's text, or a default's. Unset for anything else, and unless the identity may read it.
std::optional<std::string> definition_of(const schema_object& object, const database_entry& database,
                                         const object_names& objects);

}  // namespace sixty::sql::binder
