#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Applies the rules that need estimates to a query that has been rewritten, and places it.
placed place_query(const planning& context, const bound_select& select);

/// Adds the moves that a tree needs. Its joins keep their order.
placed place(const planning& context, const relation_ptr& node);

}  // namespace sixty::sql::placer
