#pragma once

#include "actors/lib/sql/placement/plan.hpp"

namespace sixty::sql::lowering {

/// Gives each of the planner's steps its operators and its inputs. A fused plan is left with one step.
void add_operators(placer::query_plan& plan, placer::query_planner& planner, const cluster_shape& shape);

}  // namespace sixty::sql::lowering
