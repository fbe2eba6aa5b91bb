#include "actors/control/planner/plan.hpp"

#include "actors/control/planner/place.hpp"
#include "actors/control/planner/step_writer.hpp"

namespace sixty {

query_plan plan_query(bound_query query, cluster_shape shape) {
  const bound_select& select = query.select;
  const estimates guess(select, query.types);
  const placed rows = place({query.types, guess, shape}, select.root);

  query_plan plan{.limit = select.limit};
  std::vector<scalar> outputs;
  for (const auto& [name, id] : select.outputs) {
    plan.column_names.push_back(name);
    outputs.push_back(query.types.reference(id));
  }
  for (const auto& [id, descending] : select.order) {
    plan.order.push_back({outputs.size(), descending});
    outputs.push_back(make_comparable(query.types.reference(id)));
  }
  step_writer(query.types, shape, plan.steps)
      .write_return(*rows.root, outputs, plan.order, select.limit, rows.where.sole_node());
  return plan;
}

}  // namespace sixty
