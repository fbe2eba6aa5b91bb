#pragma once

#include "actors/lib/sql/ir/placement.hpp"
#include "actors/lib/sql/optimizer/estimates.hpp"
#include "actors/lib/sql/optimizer/narrowing.hpp"

namespace sixty::sql::placer {

/// What every rule shares while one query is planned, and the moves that the rules choose among.
struct planning {
  column_types& types;
  const optimizer::estimates& guess;
  cluster_shape shape;
  bool keeps_join_order = false;
  optimizer::narrowing& narrow;
  /// The most rows that any part of the query is expected to have.
  double& most_rows;
  /// The input of each op::shared, once it is placed.
  mutable std::map<relation_ptr, placed> shared_inputs;

  placed shuffle(const placed& input, const std::vector<column_id>& keys) const;
  /// Only the compute nodes get the rows, so the result may only be joined to distributed ones.
  placed broadcast(const placed& input) const;
  /// Replicated rows need no move, since the control node can compute them too.
  placed gather(const placed& input) const;
  /// Spreads rows that one node computes over all of them.
  placed deal(const placed& input) const;
  placed filter(placed input, std::vector<scalar> conditions) const;
};

/// Whether `rows` has all the columns that `expression` uses.
bool can_compute(const relation& rows, const scalar& expression);
/// Whether the node itself computes something volatile.
bool has_volatile(const relation& node);
/// The distribution that holds a replicated table's rows, or most of them.
distribution_id home_of(const table_version& table, const cluster_shape& shape);

}  // namespace sixty::sql::placer
