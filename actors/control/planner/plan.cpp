#include "actors/control/planner/plan.hpp"

#include <algorithm>

#include "actors/control/planner/place.hpp"
#include "actors/control/planner/step_writer.hpp"

namespace sixty {
namespace {

/// Nothing if the rows are already on the distributions that will store them.
std::optional<op::move> move_for_write(const table_definition& table, const placed& rows,
                                       const std::vector<output_column>& outputs) {
  op::move move{table.distribution == distribution_kind::hash        ? op::move_kind::shuffle
                : table.distribution == distribution_kind::replicate ? op::move_kind::broadcast
                                                                     : op::move_kind::deal};
  move.expected_rows = rows.rows;
  for (const std::int32_t id : table.hash_columns) move.keys.push_back(outputs[table.position_of(id)].id);
  const bool is_in_place =
      !move.keys.empty() &&
      std::ranges::equal(move.keys, rows.where.keys,
                         [](column_id key, const column_set& alike) { return alike.contains(key); });
  return is_in_place ? std::nullopt : std::optional(move);
}

}  // namespace

routing routing_for(const table_definition& table, cluster_shape shape, std::uint64_t turn) {
  if (table.distribution == distribution_kind::replicate) {
    return {routing_kind::copy,
            {},
            {static_cast<distribution_id>((table.id != 0 ? table.id : turn) % shape.distributions + 1)}};
  }
  routing route{table.distribution == distribution_kind::hash ? routing_kind::hash
                                                              : routing_kind::round_robin};
  for (const std::int32_t id : table.hash_columns) route.keys.push_back(table.position_of(id));
  return route;
}

query_plan plan_query(bound_query query, cluster_shape shape, plan_reader reader) {
  const bound_select& select = query.select;
  const estimates guess(select, query.types);
  const placed rows = place({query.types, guess, shape, query.keeps_join_order}, select.root);

  query_plan plan{.target = query.target, .limit = select.arrangement.limit};
  std::vector<scalar> outputs;
  for (const auto& output : select.outputs) {
    plan.column_names.push_back(output.name);
    outputs.push_back(query.types.reference(output.id));
  }
  for (const auto& [id, descending] : select.arrangement.order) {
    plan.order.push_back({outputs.size(), descending});
    outputs.push_back(make_comparable(query.types.reference(id)));
  }
  step_writer({query.types, reader}, shape, plan.steps)
      .write_step(*rows.root, outputs, rows.where.sole_node(), plan.order, plan.limit);
  if (plan.target) {
    planned_step& last = plan.steps.back();
    last.move = move_for_write(*plan.target, rows, select.outputs);
    last.work.move = routing_for(*plan.target, shape, std::hash<std::string>()(plan.target->name));
    last.work.target = {true, plan.target->columns};
    for (std::size_t i = 0; i < last.column_names.size(); ++i) {
      last.column_names[i] = plan.target->columns[i].name;
    }
  }
  return plan;
}

}  // namespace sixty
