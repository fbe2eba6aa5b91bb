#pragma once

#include <set>

#include "actors/lib/sql/optimizer/lift_correlation.hpp"

namespace sixty::sql::optimizer {

/// Rewrites one op::apply. What it gives may have other applies, each of a smaller subquery, so repeating it
/// from the top of a tree down removes them all (Neumann and Kemper, "Unnesting Arbitrary Queries").
class apply_to_join {
 public:
  explicit apply_to_join(column_types& types) : types_(types) {}

  /// `left` has no apply. For EXISTS, `test` is a mark join, or a semi or anti join if only the rows where it
  /// is true or false are wanted, and not its result.
  relation_ptr rewrite(const op::apply& apply, const relation_ptr& left, const relation_ptr& subquery,
                       op::join_kind test);

 private:
  relation_ptr exists(outer_rows outer, relation_ptr subquery, op::join_kind test, column_id result);
  /// Every outer row, with the subquery's columns that `wanted` names under other ids, or else with NULLs.
  relation_ptr optional(outer_rows outer, const relation_ptr& subquery, op::join_kind kind,
                        const column_map& wanted);
  relation_ptr cross(outer_rows outer, const relation_ptr& subquery);
  relation_ptr cross_join(const outer_rows& outer, const relation_ptr& subquery);
  relation_ptr cross_total(outer_rows outer, const relation& subquery);

  join_side as_join_side(outer_rows& outer, const relation_ptr& subquery);
  /// The subquery's rows for all values of the domain, with the domain's columns.
  relation_ptr over_domain(const relation_ptr& values, const relation_ptr& subquery);
  relation_ptr full_join_over_domain(const relation_ptr& values, const relation& subquery);
  relation_ptr recursion_over_domain(const relation_ptr& values, const relation& subquery);
  relation_ptr copy_of_domain(const relation_ptr& values, column_map& names);
  bool is_domain(const relation_ptr& rows) const;

  column_types& types_;
  std::set<relation_ptr> domains_;
};

}  // namespace sixty::sql::optimizer
