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
  /// For one that would read or write its rows.
  void refuse_if_disabled(tsql::position where) const;
  /// Null unless it is a materialized view.
  const materialization* materialized() const;
  /// As a securable has it.
  std::string column_key(const std::string& column) const;
  object_id id() const { return table ? table->definition.id : view->id; }
  /// As sys.objects has it.
  std::string type() const { return table ? "U" : view->type; }
  /// "table", "view", "procedure", "function" or "security policy"
  std::string_view kind() const;
  /// As T-SQL, with all three parts.
  std::string bracketed_name() const;
  /// "dbo.Sales"
  std::string name() const { return schema->name + "." + (table ? table->definition.name : view->name); }
};

/// All is null if there is no table or module with that id.
found_table locate(const snapshot& view, object_id id);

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
  /// Its table variables are those of the call that is this deep.
  object_names in_call(std::size_t depth) const;
  /// No policy filters what is named through it. If it `is_trusted`, that needs no permission and has no
  /// masks either.
  object_names unfiltered(bool is_trusted = true) const;
  bool filters_rows() const { return filters_rows_; }
  /// Where a name with no schema makes its object.
  std::string default_schema_in(const database_entry& database) const;

  /// These throw unless the identity has the permission.
  void require(std::string_view permission, const schema::guarded& on, tsql::position where) const;
  void require(std::string_view permission, const found_table& object, tsql::position where) const;
  /// Throws unless it has the permission on some column. False if it has it on all, and otherwise each has to
  /// be asked for.
  bool require_some(std::string_view permission, const found_table& object, tsql::position where) const;
  void require_column(std::string_view permission, const found_table& object,
                      const tsql::identifier& column) const;
  /// On each view that the name was reached through as well. Each of `columns`, if any, is as the statement
  /// and as the table names it.
  void require_through_views(std::string_view permission, const found_table& object, tsql::position where,
                             const std::vector<std::pair<tsql::identifier, std::string>>& columns = {}) const;
  /// Throws unless no policy, mask or permission keeps any of the table's values from it.
  void require_all_values(const found_table& table, tsql::position where) const;
  bool may_see_all(const found_table& table) const {
    return held().may_see_all(table.securable(), table.table->definition);
  }
  /// Null unless the identity sees the column only through a mask.
  const std::string* mask_on(const found_table& table, const column_definition& column) const;
  /// Says that the statement reads rows that a policy hides from the identity.
  void note_hidden_rows() const;
  bool has_hidden_rows() const { return shared_->has_hidden_rows; }
  /// Whether a view, a function, a policy or a mask has reached something that the identity itself may not.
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
  /// For a report of rows and space: a table as the identity may know it, or a materialized view's storage.
  table_ptr measured_table(const tsql::dotted_name& name) const;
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
    bool has_hidden_rows = false;
  };

  /// Whether it has the permission on all of the object, or the link spares it that.
  bool has_by(const module_link& link, std::string_view permission, const found_table& object) const;
  void require_by(const module_link& link, std::string_view permission, const found_table& object,
                  tsql::position where, const tsql::identifier* column = nullptr) const;

  const snapshot& view_;
  std::string database_;
  std::shared_ptr<shared_parts> shared_;
  strictness strict_;
  module_link link_;
  std::size_t call_depth_ = 0;
  bool filters_rows_ = true;
  bool is_trusted_ = false;
  /// The modules that this is inside, each with the link by which it was reached.
  std::vector<std::pair<found_table, module_link>> path_;
};

[[noreturn]] void refuse_external(const std::string& table, tsql::position where);

/// Throws `if_missing`, with the nearest name that the table has.
const column_definition& column_named(const table_definition& table, const tsql::identifier& name,
                                      errc if_missing);

/// What tempdb calls a table variable of the call that is that deep.
std::string name_in_call(const std::string& variable, std::size_t depth);
bool names_schema(const tsql::dotted_name& name);
/// The schema that a name gives, or dbo.
std::string schema_part(const tsql::dotted_name& name);

/// "sys.tables", if the name could be a system view's. The old ones, such as sysobjects, need no schema.
std::optional<std::string> system_view_name(const tsql::dotted_name& name);

/// A column for what a query gives.
column_definition column_for_output(std::int32_t id, const std::string& name, const sql_type& type,
                                    bool nullable, const object_names& objects);

}  // namespace sixty::sql::binder
