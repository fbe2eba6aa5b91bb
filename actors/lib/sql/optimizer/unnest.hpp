#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// Turns every op::apply into joins, groupings and expressions, so that no subquery runs for each outer row.
void unnest(bound_select& select, column_types& types);

}  // namespace sixty::sql::optimizer
