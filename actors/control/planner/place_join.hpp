#pragma once

#include "actors/control/planner/planning.hpp"

namespace sixty {

/// Joins two inputs where that moves the fewest bytes. Each rule only offers a plan; cost decides.
placed place_join(const planning& context, const op::join& join, const placed& left, const placed& right);

/// Whether a condition is an equality with one side computed from each input.
bool equates(const scalar& condition, const relation& left, const relation& right);

}  // namespace sixty
