#pragma once

#include <list>
#include <string>

#include "actors/lib/schema/rights.hpp"
#include "actors/lib/sql/parser/syntax.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty::sql::binder {

struct found_table {
  const database_entry* database = nullptr;
  const schema_entry* schema = nullptr;
  /// Null if the schema has no such table, or does not exist.
  table_ptr table;
  /// Set instead if the name is a view's, a procedure's or a function's.
  const view_entry* view = nullptr;

  schema::guarded securable() const { return {database, schema, id()}; }
  bool exists() const { return table || view != nullptr; }
  bool is_external() const { return table && table->definition.external; }
  /// For a statement that would change its rows, its columns or its indexes.
  void refuse_if_external(tsql::position where) const;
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

/// What a view, a procedure or a function passes on to the names in it.
struct module_link {
  object_id database = 0;
  /// Whoever may use the module may use, through it, whatever has the same owner.
  principal_id owner = 0;
  std::string schema;
};

module_link link_of(const found_table& module);

/// What becomes of things that sixty takes and Synapse does not.
struct strictness {
  /// For a database that has no setting of its own. Unset for sixty's own statements, which are never
  /// refused.
  std::optional<bool> by_default;
  /// If set, they are listed here whatever the setting, and not refused.
  std::vector<error>* listed = nullptr;
};

/// Resolves the names of objects for a session, against one snapshot, and guards them.
class object_names {
 public:
  object_names(const snapshot& view, std::string database, schema::identity who = {}, strictness strict = {})
      : view_(view),
        database_(std::move(database)),
        shared_(std::make_shared<shared_parts>(schema::rights(view, who), empty_temporary_database(view))),
        strict_(strict) {}

  const schema::rights& held() const { return shared_->held; }
  /// The catalog, less what the identity may not know of.
  const snapshot& visible() const;
  /// The databases of that, but whole, which takes no longer in a large catalog.
  std::vector<const database_entry*> known_databases() const;
  const database_entry& visible_part_of(const database_entry& database) const;
  /// The same, with only those of its tables and views. It lasts as long as this does.
  const database_entry& visible_part_of(const database_entry& database,
                                        const std::set<object_id>& only) const;
  /// For names in a module's text.
  object_names inside(const found_table& module) const;
  object_names inside(module_link link) const;
  /// Where a name with no schema makes its object.
  std::string default_schema_in(const database_entry& database) const;

  /// These throw unless the identity has the permission.
  void require(std::string_view permission, const schema::guarded& on, tsql::position where) const;
  void require(std::string_view permission, const found_table& object, tsql::position where) const;
  /// On each view that the name was reached through as well.
  void require_through_views(std::string_view permission, const found_table& object,
                             tsql::position where) const;
  /// Whether a view or a function has reached something that the identity itself may not.
  bool has_read_through_module() const { return reads_through_modules() > 0; }
  /// How often one has.
  std::size_t reads_through_modules() const { return shared_->reads_through_modules; }
  /// Throws in strict mode. `what` completes "Synapse does not support".
  void beyond_synapse(tsql::position where, std::string_view what) const;
  /// Whether that would throw.
  bool is_strict() const;

  const snapshot& view() const { return view_; }
  /// Throws unless the identity may enter it.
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
  /// Throws unless the table exists, and the identity has the permission on it or, given none, sees it.
  found_table table(const tsql::dotted_name& name, std::string_view permission) const;
  /// "Invalid object name ...", with the nearest name that the identity may know of.
  std::string describe_missing(const tsql::dotted_name& name) const;

 private:
  struct shared_parts {
    schema::rights held;
    /// A snapshot has a tempdb only once its session has changed something.
    database_entry no_temporaries;
    std::optional<snapshot> visible;
    std::list<database_entry> visible_parts;
    std::size_t reads_through_modules = 0;
  };

  void require_by(const module_link& link, std::string_view permission, const found_table& object,
                  tsql::position where) const;

  const snapshot& view_;
  std::string database_;
  std::shared_ptr<shared_parts> shared_;
  strictness strict_;
  module_link link_;
  /// The modules that this is inside, each with the link by which it was reached.
  std::vector<std::pair<found_table, module_link>> path_;
};

[[noreturn]] void refuse_external(const std::string& table, tsql::position where);

/// Throws `if_missing`, with the nearest name that the table has.
const column_definition& column_named(const table_definition& table, const tsql::identifier& name,
                                      errc if_missing);

bool names_schema(const tsql::dotted_name& name);
/// The schema that a name gives, or dbo.
std::string schema_part(const tsql::dotted_name& name);

/// "sys.tables", if the name could be a system view's. The old ones, such as sysobjects, need no schema.
std::optional<std::string> system_view_name(const tsql::dotted_name& name);

/// A column for what a query gives.
column_definition column_for_output(std::int32_t id, const std::string& name, const sql_type& type,
                                    bool nullable, const object_names& objects);

}  // namespace sixty::sql::binder
