#pragma once

#include <array>

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Joins two inputs where that moves the fewest bytes. Each rule only offers a plan; cost decides.
placed place_join(const planning& context, const op::join& join, const placed& left, const placed& right);

/// The two inputs as that join would have them, with their moves.
std::array<placed, 2> place_join_inputs(const planning& context, const op::join& join, const placed& left,
                                        const placed& right);

/// Whether a condition is an equality with one side computed from each input.
bool equates(const scalar& condition, const relation& left, const relation& right);

}  // namespace sixty::sql::placer
