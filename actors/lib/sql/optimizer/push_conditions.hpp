#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// PushConditions tests each condition as early as it may, and drops the parts of the tree that then have no
/// rows.
///
/// A condition that can fail goes down through joins, as in SQL Server. It does not enter a grouping, a
/// window, a union or a barrier, and is not rewritten in terms of a computation that can fail. In
///   SELECT * FROM (SELECT CAST(v.text AS int) AS n FROM v JOIN Numeric k ON k.id = v.kind) d WHERE n > 5
/// the cast would otherwise meet the texts that the join drops. A volatile condition stays where it was
/// written.
relation_ptr push_conditions(const relation_ptr& root, const column_types& types);

}  // namespace sixty::sql::optimizer
