#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// GroupEarly adds up one input of the joins beneath a grouping, by the columns that those need, where that
/// leaves far fewer rows to move, to join and to group. Other groupings come back as they are.
///
/// A row that a left join fills with NULLs counts as one row and has no values. In
///   SELECT t.id, COUNT(*), COUNT(s.id) FROM Stores t LEFT JOIN Sales s ON s.store = t.id GROUP BY t.id
/// a store with no sales has counts of 1 and 0, though it finds no group of sales.
relation_ptr group_early(const planning& context, const relation_ptr& node);

}  // namespace sixty::sql::placer
