#pragma once

#include <set>
#include <string>
#include <vector>

#include <functional>
#include "actors/lib/sql/ir/relation.hpp"
#include "actors/lib/sql/parser/syntax.hpp"

namespace sixty::sql::binder {

/// The tables of a FROM clause, by which column names are resolved.
class scope {
 public:
  struct source {
    /// An alias, or database, schema and table. A qualifier has to match its last parts.
    std::vector<std::string> name;
    std::vector<output_column> columns;
    tsql::position where;
    /// The statement's scans that were bound for it.
    std::size_t first_scan = 0;
    std::size_t end_of_scans = 0;
    /// If given, the columns that are named are added to it.
    std::set<std::string>* used = nullptr;
    /// If given, it throws for a column that may not be read.
    std::function<void(const tsql::identifier&)> guard;
  };

  /// Names that it lacks are looked for in `outer`, the scope of the enclosing query.
  explicit scope(const scope* outer) : outer_(outer) {}

  /// Throws if two sources have one name.
  void add(source added);
  void add_all(const scope& other);

  /// An outer join or a grouping set may put NULL in any of the columns.
  void allow_nulls();
  std::vector<source>& sources() { return sources_; }

  /// Also says whether it is an enclosing query's.
  std::pair<output_column, bool> resolve(const tsql::expression& column) const;
  std::vector<output_column> expand(const tsql::expression& star) const;
  /// For messages: "s.StoreId".
  std::string name_of(column_id id) const;

 private:
  std::vector<const source*> sources_named(const std::vector<std::string>& qualifier) const;
  std::optional<output_column> find(const tsql::expression& column) const;
  [[noreturn]] void fail_qualifier(const std::vector<std::string>& qualifier, tsql::position where) const;

  const scope* outer_;
  std::vector<source> sources_;
};

scalar reference_to(const output_column& column, const column_types& types);

}  // namespace sixty::sql::binder
