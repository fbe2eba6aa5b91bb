#include "actors/lib/sql/explain/plan_query.hpp"

#include <algorithm>

#include "actors/lib/sql/explain/explain.hpp"
#include "actors/lib/sql/explain/plan_tree.hpp"
#include "actors/lib/sql/lowering/add_operators.hpp"

namespace sixty::sql::explain {

placer::query_plan plan_query(binder::bound_query query, const cluster_shape& shape,
                              placer::plan_reader reader) {
  placer::query_planner planner(std::move(query), shape);
  placer::query_plan plan = planner.outline();
  plan.steps = planner.steps();
  const double rows = planner.rows().rows;
  plan.shown =
      step_records(plan, plan.limit ? std::min(rows, static_cast<double>(*plan.limit)) : rows, shape);
  if (reader == placer::plan_reader::engine) {
    lowering::add_operators(plan, planner, shape);
  } else {
    plan.tree = plan_as_tree(plan, *planner.rows().root, planner.types(), shape);
  }
  return plan;
}

}  // namespace sixty::sql::explain
