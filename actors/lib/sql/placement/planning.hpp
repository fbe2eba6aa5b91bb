#pragma once

#include "actors/lib/sql/ir/placement.hpp"
#include "actors/lib/sql/optimizer/estimates.hpp"

namespace sixty::sql::placer {

/// What every rule shares while one query is planned, and the moves that the rules choose among.
struct planning {
  column_types& types;
  const optimizer::estimates& guess;
  cluster_shape shape;
  bool keeps_join_order = false;
  /// The most rows that any part of the query is expected to have.
  double& most_rows;
  /// The input of each op::shared, once it is placed.
  mutable std::map<relation_ptr, placed> shared_inputs;
  /// Where each is likely to be, before that.
  mutable std::map<relation_ptr, placement> likely_shared;

  placed shuffle(const placed& input, const std::vector<column_id>& keys) const;
  /// Only the compute nodes get the rows, so the result may only be joined to distributed ones.
  placed broadcast(const placed& input) const;
  /// Replicated rows need no move, since the control node can compute them too.
  placed gather(const placed& input) const;
  /// Spreads rows that one node computes over all of them.
  placed deal(const placed& input) const;
  placed filter(placed input, std::vector<scalar> conditions) const;

  placement placement_of(const op::scan& scan) const;
  /// Those to shuffle on so that rows which agree on `keys` meet: just one, if it has plenty of values.
  column_list spreading_keys(const column_list& keys, const relation_ptr& rows) const;
};

/// Adds to each hashed column those that the joins in `rows` have made equal to it.
void add_equal_columns(placement& where, const relation& rows);
/// Whether the node itself computes something volatile.
bool has_volatile(const relation& node);
/// Whether it gives the same rows each time that it is computed.
bool is_repeatable(const relation& rows, const column_types& types);
/// The same rows, in a form that may stand in several places of a tree.
relation_ptr readable_again(const relation_ptr& rows, const column_types& types);
double rows_scanned_by(const relation& rows, const optimizer::estimates& guess);
/// The distribution that holds a replicated table's rows, or most of them.
distribution_id home_of(const table_version& table, const cluster_shape& shape);

}  // namespace sixty::sql::placer
