#include "actors/lib/sql/placement/place_union.hpp"

#include <algorithm>

#include "actors/lib/sql/placement/place.hpp"

namespace sixty::sql::placer {
namespace {

using kind = placement::kind;

placed together(const op::union_all& all, const std::vector<placed>& inputs) {
  placed rows{.where = as_seen_above(inputs[0].where, all.sources[0], all.columns), .rows = 0};
  std::vector<relation_ptr> roots;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (as_seen_above(inputs[i].where, all.sources[i], all.columns).keys != rows.where.keys) {
      rows.where = {kind::scattered};
    }
    rows.rows += inputs[i].rows;
    rows.cost += inputs[i].cost;
    roots.push_back(inputs[i].root);
  }
  rows.root = make_relation(all, std::move(roots));
  return rows;
}

/// A recursion's step runs on the control node, with all else that it reads gathered there.
placed place_step(const planning& context, const relation_ptr& step, double rows_in_a_round) {
  if (step->outer.empty()) return context.gather(place(context, step));
  placed made{.rows = rows_in_a_round};
  std::vector<relation_ptr> roots;
  std::vector<double> rows;
  for (const auto& input : step->inputs) {
    const placed part = place_step(context, input, rows_in_a_round);
    roots.push_back(part.root);
    rows.push_back(part.rows);
    made.cost += part.cost;
  }
  auto node = step->node;
  if (auto* join = std::get_if<op::join>(&node)) {
    join->left_rows = rows[0];
    join->right_rows = rows[1];
  }
  made.root = make_relation(std::move(node), std::move(roots));
  return made;
}

}  // namespace

placement as_seen_above(placement where, const column_list& sources, const column_list& columns) {
  for (auto& alike : where.keys) {
    column_set outputs;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (alike.contains(sources[i])) outputs.insert(columns[i]);
    }
    if (outputs.empty()) return {kind::scattered};
    alike = std::move(outputs);
  }
  return where;
}

placed place_union(const planning& context, const op::union_all& all,
                   const std::vector<relation_ptr>& inputs) {
  // Each round needs all of the last one's rows.
  if (all.is_recursive) {
    const placed anchor = context.gather(place(context, inputs[0]));
    return together(all, {anchor, place_step(context, inputs[1], anchor.rows)});
  }

  op::union_all spread{all.columns};
  op::union_all whole{all.columns};
  std::vector<placed> spread_inputs;
  std::vector<placed> whole_inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const placed input = place(context, inputs[i]);
    (input.where.is_distributed() ? spread : whole).sources.push_back(all.sources[i]);
    (input.where.is_distributed() ? spread_inputs : whole_inputs).push_back(input);
  }
  if (std::ranges::any_of(whole_inputs,
                          [](const placed& each) { return each.where.what == kind::gathered; })) {
    for (auto& each : whole_inputs) each = context.gather(each);
  }
  if (spread_inputs.empty()) return together(whole, whole_inputs);
  // Every node could compute a replicated input, and the union would then have its rows once for each node.
  if (!whole_inputs.empty()) {
    spread.sources.push_back(all.columns);
    spread_inputs.push_back(context.deal(together(whole, whole_inputs)));
  }
  return together(spread, spread_inputs);
}

}  // namespace sixty::sql::placer
