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
/// The identity's view of a database's objects and constraints, and then the system views. Given `only`, it
/// has no other tables and views, nor their constraints.
std::vector<schema_object> objects_in(const database_entry& database, const binding& context,
                                      const std::optional<std::set<object_id>>& only = {});
/// The same, less objects whose id that expression is known not to give.
std::vector<schema_object> objects_for(const scalar& id, const database_entry& database,
                                       const binding& context);
bool is_system_object(const schema_object& object);
/// Visits each object under each name that would find it from where the statement stands.
void for_each_spelling(
    const binding& context,
    const std::function<void(const std::string&, const schema_object&, const database_entry&)>& visit);
/// The object, or a constraint's table.
schema::guarded securable_of(const schema_object& object, const database_entry& database);

/// A table's, or else those that a view or an inline function now gives. None if it no longer binds.
std::vector<column_definition> object_columns(const schema_object& object, const database_entry& database,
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
};
std::vector<numbered_index> indexes_of(const table_definition& table);

/// Whether the identity may read the object's text.
bool shows_definition(const schema_object& object, const database_entry& database,
                      const object_names& objects);

}  // namespace sixty::sql::binder
