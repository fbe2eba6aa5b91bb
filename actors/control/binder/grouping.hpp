#pragma once

#include <functional>

#include "actors/control/binder/relation.hpp"
#include "actors/control/tsql/syntax.hpp"

namespace sixty {

bool is_aggregate(const tsql::expression& expression);

/// Gathers one SELECT's GROUP BY keys and aggregates.
///
/// Every aggregate is reduced to counts, sums in a type that holds any partial sum, and extremes. Those can
/// be split around a move; T-SQL's result types and AVG are computed above them.
class grouping {
 public:
  explicit grouping(column_types& types) : types_(types) {}

  void add_key(scalar key);
  /// An expression for the aggregate's value. COUNT(*) has no argument.
  scalar add_aggregate(const tsql::expression& call, std::optional<scalar> argument);
  bool is_needed() const { return !keys_.empty() || !node_.calls.empty(); }

  /// Rewrites an expression over the input rows as one over the groups.
  /// `on_ungrouped` is called, to throw, for a column that is neither grouped nor aggregated.
  scalar over_groups(scalar expression, const std::function<void(column_id)>& on_ungrouped) const;
  relation_ptr apply(relation_ptr input) const;

 private:
  scalar add_call(aggregate_function function, column_id argument, bool distinct, const sql_type& type);
  scalar add_sum(const tsql::expression& call, column_id argument, bool is_average);

  column_types& types_;
  op::compute inputs_;
  op::aggregate node_;
  std::vector<std::pair<scalar, column_id>> keys_;
};

}  // namespace sixty
