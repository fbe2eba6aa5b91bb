#pragma once

#include "actors/lib/sql/optimizer/outer_rows.hpp"

// Subqueries whose shape says how many rows they give, so that their expressions can be the outer row's own.
namespace sixty::sql::optimizer {

bool has_one_row(const relation& rows);
bool has_at_most_one_row(const relation& rows);
bool has_a_row(const relation& rows);
/// Whether it only computes and tests values of a single row.
bool has_no_from(const relation& rows);

relation_ptr cross_apply(const relation_ptr& left, const relation_ptr& subquery);
/// NULL where the condition is not true. `given` is not computed there.
scalar only_if(const scalar& condition, scalar given);

/// Every outer row, with a subquery's columns beside it.
struct inlined_subquery {
  relation_ptr rows;
  /// The new id of each of the subquery's columns.
  column_map names;
  /// Never NULL. Where it is false the subquery has no row, and its columns mean nothing. Unset if always
  /// true.
  std::optional<scalar> is_present;
};

/// For a subquery that computes and tests a single row, such as a total with HAVING. If it `may_repeat` the
/// outer row, a table function will do as well. What the result has of the single row is still an apply.
std::optional<inlined_subquery> inline_subquery(const outer_rows& outer, const relation_ptr& subquery,
                                                bool may_repeat, column_types& types);

/// CROSS APPLY (VALUES (a), (b)), as each outer row with each of the numbers 0 and 1, and a CASE on the
/// number. Null unless each of the union's inputs that uses the outer row is such a row of expressions.
relation_ptr inline_values(const outer_rows& outer, const relation& all, column_types& types);

}  // namespace sixty::sql::optimizer
