#include "actors/lib/sql/placement/place_union.hpp"

#include <algorithm>

#include "actors/lib/sql/placement/place.hpp"
#include "actors/lib/sql/placement/place_apply.hpp"

namespace sixty::sql::placer {
namespace {

using kind = placement::kind;

/// An input's placement, in terms of the union's own columns.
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

}  // namespace

placed place_union(const planning& context, const op::union_all& all,
                   const std::vector<relation_ptr>& inputs) {
  // Each round needs all of the last one's rows.
  if (all.is_recursive) {
    return together(all, {context.gather(place(context, inputs[0])), place_on_control(context, inputs[1])});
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
