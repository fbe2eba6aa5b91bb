#pragma once

#include <vector>

#include "actors/lib/sql/ir/relation.hpp"
#include "messages/plan/flow.hpp"

namespace sixty::sql {

/// Where a relation's rows are.
struct placement {
  enum class kind : std::uint8_t {
    /// Each row is on one compute node, by the hash of `keys`.
    hashed,
    /// Each row is on one compute node, by no known rule.
    scattered,
    /// Any node can compute all of the rows.
    replicated,
    /// All rows are on the control node.
    gathered,
  };

  kind what = kind::gathered;
  /// For each hashed column in turn, the columns that hash as it does.
  std::vector<column_set> keys;
  /// For replicated rows, the node that has to fetch the least in order to compute them.
  node_id home = control_node;

  bool is_distributed() const { return what == kind::hashed || what == kind::scattered; }
  /// Whether rows that agree on `columns` are sure to be on one node.
  bool keeps_together(const column_set& columns) const;
  /// The one node that computes the rows if each is wanted once, or nothing if all compute nodes do.
  std::optional<node_id> sole_node() const;
};

/// A relation with its moves.
struct placed {
  relation_ptr root;
  placement where;
  double rows = 1;
  /// The bytes that its moves are expected to carry.
  double cost = 0;
};

/// The column whose distribution hash is that of `expression`, if any: comparison keys and conversions that
/// keep every value are looked through.
std::optional<column_id> hashed_column(const scalar& expression);

}  // namespace sixty::sql
