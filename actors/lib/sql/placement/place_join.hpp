#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Joins two inputs where that moves the fewest bytes. Each rule only offers a plan; cost decides.
placed place_join(const planning& context, const op::join& join, const placed& left, const placed& right);

}  // namespace sixty::sql::placer
