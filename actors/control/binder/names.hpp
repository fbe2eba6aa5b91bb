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
  /// Set instead if the name is a view's, a procedure's or a function's.
  const view_entry* view = nullptr;

  bool exists() const { return table || view != nullptr; }
  object_id id() const { return table ? table->definition.id : view->id; }
  /// As sys.objects has it.
  std::string type() const { return table ? "U" : view->type; }
  /// "table", "view", "procedure" or "function"
  std::string_view kind() const;
  /// As T-SQL, with all three parts.
  std::string bracketed_name() const;
  /// "dbo.Sales"
  std::string name() const { return schema->name + "." + (table ? table->definition.name : view->name); }
};

/// Resolves the names of objects for a session, against one snapshot.
class object_names {
 public:
  object_names(const snapshot& view, std::string database)
      : view_(view),
        database_(std::move(database)),
        no_temporaries_(std::make_shared<database_entry>(empty_temporary_database(view))) {}

  const snapshot& view() const { return view_; }
  const database_entry& database_named(const std::string& name, tsql::position where) const;
  const database_entry& current_database() const { return database_named(database_, {}); }
  object_names in_database(std::string database) const {
    object_names other = *this;
    other.database_ = std::move(database);
    return other;
  }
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
  /// A snapshot has a tempdb only once its session has changed something.
  std::shared_ptr<const database_entry> no_temporaries_;
};

/// Throws `if_missing`, with the nearest name that the table has.
const column_definition& column_named(const table_definition& table, const tsql::identifier& name,
                                      errc if_missing);

/// The schema that a name gives, or dbo.
std::string schema_part(const tsql::dotted_name& name);

/// "sys.tables", if the name could be a system view's. The old ones, such as sysobjects, need no schema.
std::optional<std::string> system_view_name(const tsql::dotted_name& name);

/// A column for what a query gives.
column_definition column_for_output(std::int32_t id, const std::string& name, const sql_type& type,
                                    bool nullable, const object_names& objects);

}  // namespace sixty
