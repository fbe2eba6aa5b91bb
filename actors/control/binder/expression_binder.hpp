#pragma once

#include "actors/control/binder/grouping.hpp"
#include "actors/control/binder/scope.hpp"

namespace sixty {

/// Binds the expressions of one clause.
class expression_binder {
 public:
  /// `groups` takes the aggregates. Without it there may be none.
  expression_binder(const scope& names, const column_types& types, collation rules,
                    grouping* groups = nullptr)
      : names_(names), types_(types), rules_(rules), groups_(groups) {}

  scalar bind_value(const tsql::expression& expression) const;
  scalar bind_condition(const tsql::expression& expression) const;

 private:
  std::vector<scalar> bind_values(const std::vector<tsql::expression>& expressions) const;
  scalar bind_unary(const tsql::expression& expression) const;
  scalar bind_cast(const tsql::expression& expression) const;
  scalar bind_collate(const tsql::expression& expression) const;
  scalar bind_case(const tsql::expression& expression) const;
  scalar bind_aggregate(const tsql::expression& call) const;
  scalar bind_like(const tsql::expression& expression) const;

  const scope& names_;
  const column_types& types_;
  collation rules_;
  grouping* groups_;
};

}  // namespace sixty
