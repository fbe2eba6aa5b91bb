#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// Where only the first rows that ROW_NUMBER numbers are wanted, it is given only those. So a tally over a
/// huge cross join ends at once, and a page of sorted rows needs no full sort.
///
/// It is wrong if the window has another call, which may need the other rows:
///   SELECT TOP 3 ROW_NUMBER() OVER (ORDER BY id), COUNT(*) OVER () FROM Sales
void number_only_first_rows(bound_select& select);

/// The column of integers that a condition sets an upper bound on, and that bound or else 1, whichever is
/// greater.
std::optional<std::pair<column_id, std::int64_t>> upper_bound_in(const scalar& condition);

}  // namespace sixty::sql::optimizer
