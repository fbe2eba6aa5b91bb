#pragma once

#include <string>

#include "actors/control/tsql/syntax.hpp"
#include "messages/snapshot.hpp"

namespace sixty {

struct found_table {
  const database_entry* database = nullptr;
  const schema_entry* schema = nullptr;
  /// Null if the schema has no such table, or does not exist.
  table_ptr table;
  /// Set instead if the name is a view's.
  const view_entry* view = nullptr;

  /// "dbo.Sales"
  std::string name() const { return schema->name + "." + (table ? table->definition.name : view->name); }
};

/// Resolves the names of objects for a session, against one snapshot.
class object_names {
 public:
  object_names(const snapshot& view, std::string database) : view_(view), database_(std::move(database)) {}

  const snapshot& view() const { return view_; }
  const database_entry& database_named(const std::string& name, tsql::position where) const;
  const database_entry& current_database() const { return database_named(database_, {}); }
  object_names in_database(std::string database) const { return {view_, std::move(database)}; }
  const std::string& default_collation_name() const { return current_database().collation_name; }
  collation default_collation() const;

  found_table find(const tsql::dotted_name& name) const;
  /// Throws unless the table exists.
  found_table table(const tsql::dotted_name& name) const;
  /// "Invalid object name ...", with the nearest name that exists.
  std::string describe_missing(const tsql::dotted_name& name) const;

 private:
  const snapshot& view_;
  std::string database_;
};

/// Throws `if_missing`, with the nearest name that the table has.
const column_definition& column_named(const table_definition& table, const tsql::identifier& name,
                                      errc if_missing);

/// The schema that a name gives, or dbo.
std::string schema_part(const tsql::dotted_name& name);

}  // namespace sixty
