#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// A join's keys are computed for every row, before its other conditions are tested. So a key that can fail
/// is put under the conditions on its own side that could not go below the join. Without that, this divides
/// by zero:
///   SELECT * FROM Packs p LEFT JOIN Boxes b ON p.Size <> 0 AND b.Count = 60 / p.Size
relation_ptr guard_keys(const relation_ptr& node);

}  // namespace sixty::sql::optimizer
