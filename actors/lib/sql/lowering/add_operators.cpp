#include "actors/lib/sql/lowering/add_operators.hpp"

#include "actors/lib/sql/lowering/step_builder.hpp"

namespace sixty::sql::lowering {

void add_operators(placer::query_plan& plan, placer::query_planner& planner, const cluster_shape& shape) {
  auto& steps = plan.steps;
  plan.is_sorted = !planner.arrangement().order.empty();
  if (plan.fused_on) {
    steps.erase(steps.begin(), steps.end() - 1);
    steps[0].is_fused = true;
    steps[0].sole_node = plan.fused_on;
    steps[0].feeders.clear();
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const bool is_last = i + 1 == steps.size();
    plan.order = step_builder(planner, shape, std::span(steps).first(i), steps[i])
                     .build(is_last ? planner.arrangement() : op::top());
  }
}

}  // namespace sixty::sql::lowering
