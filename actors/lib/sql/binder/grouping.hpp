#pragma once

#include "actors/lib/sql/binder/aggregates.hpp"

namespace sixty::sql::binder {

struct pending_order {
  scalar value;
  bool descending = false;
};

/// Gathers one SELECT's GROUP BY keys and aggregates.
class grouping {
 public:
  explicit grouping(column_types& types) : types_(types) {}

  column_id add_key(scalar key);
  /// With none, all keys are one set.
  void add_set(column_set keys) { sets_.push_back(std::move(keys)); }
  /// An expression for the aggregate's value.
  scalar add_aggregate(const tsql::expression& call, std::vector<scalar> arguments,
                       std::vector<pending_order> within_group, const cast_site& site);
  /// GROUPING(key): 1 in the rows of the sets that leave the key out. Nothing if it is not a key.
  std::optional<scalar> add_flag(const scalar& key);
  bool has_computed_key() const;
  bool is_needed() const { return !sets_.empty() || !node_.calls.empty(); }

  /// Rewrites an expression over the input rows as one over the groups.
  /// `on_other` is called for each column that is left, and throws if it is one of the input's.
  scalar over_groups(scalar expression, const std::function<void(column_id)>& on_other) const;
  relation_ptr apply(relation_ptr input) const;

 private:
  std::optional<column_id> key_column(const scalar& expression) const;

  column_types& types_;
  op::compute inputs_;
  op::aggregate node_;
  std::vector<std::pair<scalar, column_id>> keys_;
  std::vector<column_set> sets_;
  /// Each flag's column, and its key's.
  std::vector<std::pair<column_id, column_id>> flags_;
};

}  // namespace sixty::sql::binder
