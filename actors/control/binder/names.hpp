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

  /// "dbo.Sales"
  std::string name() const { return schema->name + "." + table->definition.name; }
};

/// Resolves the names of objects for a session, against one snapshot.
class object_names {
 public:
  object_names(const snapshot& view, std::string database) : view_(view), database_(std::move(database)) {}

  const snapshot& view() const { return view_; }
  const database_entry& current_database() const { return database_named(database_, {}); }
  collation default_collation() const;

  found_table find(const tsql::dotted_name& name) const;
  /// Throws unless the table exists.
  found_table table(const tsql::dotted_name& name) const;
  /// "Invalid object name ...", with the nearest name that exists.
  std::string describe_missing(const tsql::dotted_name& name) const;

 private:
  const database_entry& database_named(const std::string& name, tsql::position where) const;

  const snapshot& view_;
  std::string database_;
};

/// The schema that a name gives, or dbo.
std::string schema_part(const tsql::dotted_name& name);

}  // namespace sixty
