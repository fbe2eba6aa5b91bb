#pragma once

#include "actors/lib/sql/optimizer/outer_rows.hpp"

namespace sixty::sql::optimizer {

/// A subquery as one side of a join. Its rows for an outer row are those of `rows` that pass `conditions`
/// with that row, with the `deferred` columns added.
struct join_side {
  /// They use no outer column.
  relation_ptr rows;
  std::vector<scalar> conditions;
  /// These use outer columns, or could fail for rows that no outer row wants.
  std::map<column_id, scalar> deferred;
};

/// LiftCorrelation moves a subquery's tests of the outer row up to its top, where a join can take them. An
/// equality passes a grouping, a window or a TOP by becoming one of its keys. Nothing else does: in
///   (SELECT COUNT(*) FROM Sales s WHERE s.Day < d.Day)
/// one sale counts for many days, so the result is nothing, and a domain is needed.
///
/// If the subquery is itself an aggregate without keys, an outer row that gives it no input gets no row.
std::optional<join_side> lift_correlation(const relation_ptr& subquery, outer_rows& outer,
                                          column_types& types);

/// A grouping, a window or a TOP, done apart for each value of `keys`.
relation_ptr for_each_value(const relation_node& node, const column_list& keys, const relation_ptr& input,
                            column_types& types);

}  // namespace sixty::sql::optimizer
