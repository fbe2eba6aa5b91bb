#pragma once

#include "actors/lib/sql/optimizer/conditions.hpp"

namespace sixty::sql::optimizer {

/// SplitDisjunction gives what ORs over several inputs require of one of them, whichever branch holds. The
/// ORs themselves have to stay.
///
/// Parts that can fail are left out, since they would lose their guards. In
///   SELECT * FROM a, b WHERE (a.kind = 1 AND b.n = a.n AND 10 / b.n = 2) OR (a.kind = 2 AND b.n = 7)
/// the division would be done for every row of b.
condition_list required_by_disjunctions(const condition_list& conditions, const relation& rows);

}  // namespace sixty::sql::optimizer
