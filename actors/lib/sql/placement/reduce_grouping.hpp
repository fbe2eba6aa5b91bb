#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// ReduceGrouping: where a join will match only a few of a grouping's groups, it drops the others' rows
/// before they are moved or grouped, by a second reading of the small table that chooses those groups. Other
/// joins come back as they are.
///
/// The groups that find no partner have to be of no use. In
///   SELECT * FROM (SELECT store, COUNT(*) AS n FROM Sales GROUP BY store) g LEFT JOIN Stores t ON t.id =
///   g.store
/// they all come back.
relation_ptr reduce_grouping(const planning& context, const relation_ptr& node);

}  // namespace sixty::sql::placer
