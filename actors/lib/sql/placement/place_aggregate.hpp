#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Groups in place if each group's rows are on one node. Otherwise each node aggregates its own rows,
/// and the partial results are moved and combined.
placed place_aggregate(const planning& context, op::aggregate aggregate, const placed& input);

/// Whether its results can vary with the order of its rows, as sums of floats and joined texts do.
bool depends_on_order(const op::aggregate& aggregate, const column_types& types);

}  // namespace sixty::sql::placer
