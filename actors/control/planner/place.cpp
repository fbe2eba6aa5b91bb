#include "actors/control/planner/place.hpp"

#include <algorithm>
#include <utility>

#include "actors/control/planner/order_joins.hpp"
#include "actors/control/planner/place_aggregate.hpp"
#include "actors/control/planner/place_join.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

std::vector<scalar> take_computable(std::vector<scalar>& conditions, const relation& rows) {
  return take_conditions(conditions, [&](const scalar& condition) { return can_compute(rows, condition); });
}

void flatten_inner_joins(const relation_ptr& node, std::vector<relation_ptr>& inputs,
                         std::vector<scalar>& conditions) {
  const auto* join = std::get_if<op::join>(&node->node);
  if (join == nullptr || join->kind != op::join_kind::inner) {
    inputs.push_back(node);
    return;
  }
  conditions.insert(conditions.end(), join->conditions.begin(), join->conditions.end());
  for (const auto& input : node->inputs) flatten_inner_joins(input, inputs, conditions);
}

/// Each overload takes the conditions that it can push into its inputs, and leaves the rest to be tested
/// above it.
struct placer {
  const planning& context;
  const relation_ptr& node;
  std::vector<scalar>& conditions;

  placed operator()(const op::scan& scan) const {
    const table_definition& table = scan.table->definition;
    placement where{placement::kind::scattered};
    if (table.distribution == distribution_kind::hash) where.what = placement::kind::hashed;
    for (const std::int32_t id : table.hash_columns) {
      where.keys.push_back({scan.columns[table.position_of(id)]});
    }
    if (table.distribution == distribution_kind::replicate) {
      where = {placement::kind::replicated,
               {},
               context.shape.node_of(table.home_distribution(context.shape.distributions))};
    }
    return {node, std::move(where), std::max(static_cast<double>(scan.table->rows), 1.0)};
  }

  placed operator()(const op::single_row& /*row*/) const { return {node, {placement::kind::replicated}}; }

  placed operator()(const op::filter& filter) const {
    conditions.insert(conditions.begin(), filter.conditions.begin(), filter.conditions.end());
    return place(context, node->inputs[0], std::exchange(conditions, {}));
  }

  placed operator()(const op::compute& compute) const {
    placed input = place(context, node->inputs[0], take_computable(conditions, *node->inputs[0]));
    input.root = make_relation(compute, {input.root});
    return input;
  }

  placed operator()(const op::join& join) const {
    return join.kind == op::join_kind::inner ? place_inner_joins() : place_outer_join(join);
  }

  /// Filters stay above. One on a key could tell apart values that the grouping takes as equal, such as 'a'
  /// and 'A'.
  placed operator()(const op::aggregate& aggregate) const {
    return place_aggregate(context, aggregate, place(context, node->inputs[0]));
  }

  /// The rows are chosen on one node, since copies could choose differently among ties.
  placed operator()(const op::top& top) const {
    const auto limited = [&](placed rows, double nodes) {
      rows.root = make_relation(top, {rows.root});
      rows.rows = std::clamp(static_cast<double>(top.limit) * nodes, 1.0, rows.rows);
      return rows;
    };
    const placed input = place(context, node->inputs[0]);
    return limited(context.gather(input.where.is_distributed() ? limited(input, context.shape.nodes) : input),
                   1);
  }

  placed operator()(const op::move& /*move*/) const { fail(errc::internal, "A query was planned twice."); }

  placed place_inner_joins() const {
    std::vector<relation_ptr> relations;
    flatten_inner_joins(node, relations, conditions);
    std::vector<placed> inputs;
    inputs.reserve(relations.size());
    for (const auto& each : relations) {
      inputs.push_back(place(context, each, take_computable(conditions, *each)));
    }
    return order_joins(context, std::move(inputs), std::exchange(conditions, {}));
  }

  /// In a left join, WHERE may filter the left input and ON the right one. The other way round would drop
  /// rows that have to be kept, or keep with NULLs rows that have to be dropped.
  placed place_outer_join(op::join join) const {
    const bool is_left = join.kind == op::join_kind::left;
    const std::vector<scalar> none;
    const placed left =
        place(context, node->inputs[0], is_left ? take_computable(conditions, *node->inputs[0]) : none);
    const placed right =
        place(context, node->inputs[1], is_left ? take_computable(join.conditions, *node->inputs[1]) : none);
    return place_join(context, join, left, right);
  }
};

}  // namespace

placed place(const planning& context, const relation_ptr& node, std::vector<scalar> conditions) {
  placed rows = std::visit(placer{context, node, conditions}, node->node);
  return context.filter(std::move(rows), std::move(conditions));
}

}  // namespace sixty
