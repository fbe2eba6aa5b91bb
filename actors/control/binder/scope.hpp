#pragma once

#include <string>
#include <vector>

#include "actors/control/binder/relation.hpp"
#include "actors/control/tsql/syntax.hpp"

namespace sixty {

/// The tables of a FROM clause, by which column names are resolved.
class scope {
 public:
  struct source {
    /// An alias, or database, schema and table. A qualifier has to match its last parts.
    std::vector<std::string> name;
    std::vector<output_column> columns;
    tsql::position where;
  };

  /// Throws if two sources have one name.
  void add(source added);
  void add_all(const scope& other);

  column_id resolve(const tsql::expression& column) const;
  std::vector<output_column> expand(const tsql::expression& star) const;
  /// For messages: "s.StoreId".
  std::string name_of(column_id id) const;

 private:
  std::vector<const source*> sources_named(const std::vector<std::string>& qualifier,
                                           tsql::position where) const;

  std::vector<source> sources_;
};

}  // namespace sixty
