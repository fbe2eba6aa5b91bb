#pragma once

#include "actors/lib/sql/optimizer/conditions.hpp"

namespace sixty::sql::optimizer {

/// Computes the parts that use no column, unless they fail: that error belongs to the rows that reach it.
scalar folded(scalar expression);

/// SimplifyConditions splits conditions at their ANDs, and drops what is always true or is said twice. An OR
/// of constants for one column becomes a list. Conditions that no row can meet become a single FALSE.
///
/// NULL is as good as FALSE only outside any NOT. In
///   SELECT * FROM t WHERE NOT (a = 1 AND 1 = NULL)
/// the rows where a is 1 would otherwise come back.
condition_list simplify_conditions(condition_list conditions);

/// Whether it is a constant that is FALSE or NULL.
bool never_holds(const scalar& condition);

}  // namespace sixty::sql::optimizer
