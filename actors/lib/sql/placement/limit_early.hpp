#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// LimitEarly has each node choose its first rows before it computes on them, in each branch of a union too.
/// It gives placed `rows` with those limits, of which `top` still has to choose.
///
/// The rows that will be skipped have to be kept. In
///   SELECT UPPER(name) FROM t ORDER BY id OFFSET 10 ROWS FETCH NEXT 1 ROW ONLY
/// the row that is wanted may be the eleventh of one node.
relation_ptr limit_early(const planning& context, const op::top& top, const relation_ptr& rows);

}  // namespace sixty::sql::placer
