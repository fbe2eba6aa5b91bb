#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Groups in place if each group's rows are on one node. Otherwise each node aggregates its own rows,
/// and the partial results are moved and combined.
placed place_aggregate(const planning& context, const op::aggregate& aggregate, const placed& input);

/// Whether results for parts of a group can be combined, leaving DISTINCT aside.
bool can_split(const op::aggregate& aggregate);
/// Gives the grouping of those parts, and turns `final` into the one that combines them.
op::aggregate split_calls(op::aggregate& final, column_types& types);

/// Whether its results can vary with the order of its rows, as sums of floats and joined texts do.
bool depends_on_order(const op::aggregate& aggregate, const column_types& types);

}  // namespace sixty::sql::placer
