#include "actors/lib/sql/placement/join_region.hpp"

#include <algorithm>

#include "actors/lib/sql/placement/planning.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

using optimizer::condition_list;

bool leads_to_join(const relation& node) {
  if (has_volatile(node)) return false;
  if (node.as<op::filter>() != nullptr || node.as<op::compute>() != nullptr)
    return leads_to_join(*node.inputs[0]);
  const auto* join = node.as<op::join>();
  return join != nullptr && join->kind != op::join_kind::full && join->hint == op::join_hint::none;
}

class region_finder {
 public:
  join_region region;

  /// Gives the inputs that it has added.
  input_set add(const relation_ptr& node) {
    if (joins_ + 1 >= most_region_inputs || !leads_to_join(*node)) return add_input({node}, node->columns);
    if (const auto* compute = node->as<op::compute>()) {
      if (!look_through(*compute, *node)) return add_input({node}, node->columns);
      const input_set below = add(node->inputs[0]);
      region.computations.push_back({*compute, below});
      return below;
    }
    const auto* join = node->as<op::join>();
    if (join != nullptr) ++joins_;
    above_.push_back(join != nullptr ? join->conditions : node->as<op::filter>()->conditions);
    input_set below = add(node->inputs[0]);
    if (join != nullptr && join->kind == op::join_kind::inner) below |= add(node->inputs[1]);
    condition_list conditions = std::move(above_.back());
    above_.pop_back();
    if (join != nullptr && join->kind != op::join_kind::inner)
      return below | attach(node, std::move(conditions), below);
    for (auto& condition : conditions) {
      const input_set used = region.inputs_of(condition);
      region.conditions.push_back({std::move(condition), used.any() ? used : below});
    }
    return below;
  }

 private:
  input_set add_input(join_region::input input, const column_set& columns) {
    for (const column_id id : columns) region.input_of_column[id] = region.inputs.size();
    region.inputs.push_back(std::move(input));
    return input_set().set(region.inputs.size() - 1);
  }

  /// A join that can fail waits for all the joins that were beneath it. In
  ///   SELECT (SELECT name FROM Stores t WHERE t.town = s.town) FROM Sales s JOIN Villages v ON v.town =
  ///   s.town
  /// it would otherwise meet the towns that have two stores.
  input_set attach(const relation_ptr& node, condition_list conditions, const input_set& below) {
    op::join join = *node->as<op::join>();
    join.conditions = std::move(conditions);
    const relation_ptr& right = node->inputs[1];
    input_set needs;
    for (const auto& condition : join.conditions) {
      for (const column_id id : columns_of(condition)) {
        if (!right->columns.contains(id)) needs.set(region.input_of_column.at(id));
      }
    }
    if (join.kind == op::join_kind::single || !std::ranges::all_of(join.conditions, optimizer::is_harmless)) {
      needs = below;
    }
    column_set given;
    if (join.kind == op::join_kind::mark) given.insert(join.mark);
    if (is_one_of(join.kind, op::join_kind::left, op::join_kind::single)) given = right->columns;
    return add_input({right, std::move(join), needs, node}, given);
  }

  /// Rewrites the conditions above a compute so that they no longer need it, if that can be done for all.
  bool look_through(const op::compute& compute, const relation& node) {
    column_set computed;
    for (const auto& [id, expression] : compute.columns) computed.insert(id);
    std::vector<std::pair<scalar*, scalar>> changes;
    for (auto& conditions : above_) {
      for (auto& condition : conditions) {
        if (!optimizer::uses_any(condition, node.columns)) continue;
        // It could then come before one of the joins beneath, which may be its guard.
        if (!optimizer::is_harmless(condition)) return false;
        if (!optimizer::uses_any(condition, computed)) continue;
        auto changed = optimizer::beneath(compute, condition);
        if (!changed) return false;
        changes.emplace_back(&condition, std::move(*changed));
      }
    }
    for (auto& [condition, changed] : changes) *condition = std::move(changed);
    return true;
  }

  /// The conditions of the nodes on the way down to the one that is being added.
  std::vector<condition_list> above_;
  std::size_t joins_ = 0;
};

}  // namespace

input_set join_region::inputs_of(const scalar& expression) const {
  input_set found;
  if (expression.is_column()) found.set(input_of_column.at(expression.column));
  for (const auto& operand : expression.operands) found |= inputs_of(operand);
  return found;
}

bool starts_region(const relation& node) {
  const relation& below = node.as<op::filter>() != nullptr ? *node.inputs[0] : node;
  return below.as<op::join>() != nullptr && leads_to_join(node);
}

join_region region_of(const relation_ptr& top) {
  region_finder finder;
  finder.add(top);
  return std::move(finder.region);
}

}  // namespace sixty::sql::placer
