#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// TotalsFromMetadata answers COUNT, MIN and MAX of a whole table from the catalog. Other nodes come back as
/// they are.
///
/// A segment's statistics still count its deleted rows. After
///   DELETE Sales WHERE id = (SELECT MAX(id) FROM Sales)
/// they would give the same MAX as before.
relation_ptr totals_from_metadata(const relation_ptr& node, const column_types& types);

}  // namespace sixty::sql::optimizer
