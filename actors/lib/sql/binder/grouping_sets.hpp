#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::binder {

/// A GROUP BY with several sets of keys, as ROLLUP and CUBE have.
struct grouping_sets {
  /// With the keys of all the sets.
  op::aggregate finest;
  std::vector<column_set> sets;
  /// Each GROUPING()'s column, and its key's.
  std::vector<std::pair<column_id, column_id>> flags;
};

/// It gives the ids that `finest` would, and the flags, and reads its input once.
relation_ptr group_by_sets(const grouping_sets& wanted, const relation_ptr& input, column_types& types);

/// With GROUP BY, no rows make no groups, even for the set of no keys.
relation_ptr groups_of(op::aggregate groups, const relation_ptr& input, column_types& types);

}  // namespace sixty::sql::binder
