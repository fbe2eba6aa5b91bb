#pragma once

#include <memory>

#include "actors/lib/sql/binder/names.hpp"
#include "actors/lib/sql/binder/scope.hpp"
#include "actors/lib/sql/binder/session_facts.hpp"
#include "actors/lib/sql/parser/statements.hpp"

namespace sixty::sql::binder {

class expression_binder;

/// A table or a view that a module names, and those of its columns that it does.
struct used_object {
  found_table object;
  std::set<std::string> columns;
};

/// What all parts of one statement share while it is bound.
struct statement_binding {
  explicit statement_binding(session_facts facts, tsql::query_options given = {})
      : types(facts.cancel), options(std::move(given)), session(std::move(facts)) {}

  column_types types;
  tsql::query_options options;
  session_facts session;
  std::size_t queries_bound = 0;
  /// It will not be run, so system views need give no rows.
  bool wants_only_columns = false;
  /// For a statement that changes rows: every scan then gives its rows' ids, and is listed here.
  bool identifies_rows = false;
  std::vector<op::scan> scans;
  /// For each of those: its table, and the way by which that was reached.
  std::vector<std::pair<found_table, object_names>> scan_origins;
  /// The columns that may be shown only through a mask, each with its function.
  std::map<column_id, std::string> masks;
  /// It calls a function that depends on more than its arguments. Those of the second kind differ each time.
  bool reads_session = false;
  bool reads_clock = false;
  /// Each mention of a table, in the order of binding, with the strongest hint on the way to it.
  std::vector<std::pair<object_id, tsql::lock_hint>> tables_read;
  /// A change that reads nothing of its table needs no SELECT on it.
  bool reads_nothing = false;
  /// For the columns of system views that can hold only the ids of a few tables and views, or of their
  /// constraints. Functions of those columns need look no further.
  std::map<column_id, std::set<object_id>> few_objects;
  /// If set, what is named through it, and not within other modules, is listed in `uses` by id.
  const object_names* surveyed = nullptr;
  std::map<object_id, used_object> uses;
};

/// One of the common tables that are in scope, and those before it.
struct common_table_scope {
  const tsql::common_table* table = nullptr;
  const common_table_scope* earlier = nullptr;
  /// Set while the table's own recursive part is bound: the union's columns.
  const std::vector<output_column>* previous_round = nullptr;
};

/// For some of the system views in a FROM, the only tables and views whose rows can matter.
using sought_objects = std::map<const tsql::table_reference*, std::set<object_id>>;

/// Where a query stands: whose names it can use.
struct binding {
  statement_binding& statement;
  const object_names& objects;
  const common_table_scope* common_tables = nullptr;
  /// The tables of the enclosing query, if this one is a subquery.
  const scope* outer = nullptr;
  std::uint32_t depth = 0;
  /// Of the clause that the subquery stands in, which takes its aggregates of that query's columns.
  const expression_binder* enclosing_clause = nullptr;
  /// Within a function, its own, which may stand for columns of the query at `variables_depth`.
  const variable_map* variables = statement.session.variables;
  std::uint32_t variables_depth = 0;
  std::uint32_t calls_deep = 0;
  const sought_objects* sought = nullptr;

  column_types& types() const { return statement.types; }
  cast_site at(tsql::position where) const { return {where, statement.session.options.spelling()}; }
  binding inside(const scope& enclosing, const expression_binder* clause = nullptr) const {
    binding inner = *this;
    inner.outer = &enclosing;
    inner.enclosing_clause = clause;
    return inner;
  }
};

}  // namespace sixty::sql::binder
