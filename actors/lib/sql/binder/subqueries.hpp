#pragma once

#include <vector>

#include "actors/lib/sql/binder/date_casts.hpp"
#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::binder {

/// Gathers the subqueries of one clause. Each becomes a column, computed beneath the clause.
class subqueries {
 public:
  scalar add_scalar(const bound_select& rows, column_types& types);
  scalar add_exists(relation_ptr rows, column_types& types);
  /// `tested` compared with ANY of the rows' one column. T-SQL only ever asks whether a condition is true, so
  /// this is never unknown: where it would be, it is `unknown_counts`, which is to be true under a NOT.
  scalar add_any(const scalar& tested, comparator by, const bound_select& rows, bool unknown_counts,
                 column_types& types, const cast_site& site);

  /// Has the scalar subqueries from number `first` on give no row, and so no error, unless `guard` holds.
  void guard_from(std::size_t first, const scalar& guard);

  std::size_t size() const { return found_.size(); }
  bool empty() const { return found_.empty(); }
  column_set outer_columns() const;
  relation_ptr apply_to(relation_ptr input) const;

 private:
  std::vector<std::pair<op::apply, relation_ptr>> found_;
};

}  // namespace sixty::sql::binder
