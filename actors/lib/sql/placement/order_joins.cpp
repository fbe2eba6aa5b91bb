#include "actors/lib/sql/placement/order_joins.hpp"

#include <algorithm>

#include "actors/lib/sql/placement/place_join.hpp"

namespace sixty::sql::placer {
namespace {

bool can_compute_from(const relation& left, const relation& right, const scalar& expression) {
  if (expression.is_column()) {
    return left.columns.contains(expression.column) || right.columns.contains(expression.column);
  }
  return std::ranges::all_of(expression.operands,
                             [&](const scalar& operand) { return can_compute_from(left, right, operand); });
}

}  // namespace

placed order_joins(const planning& context, std::vector<placed> inputs, std::vector<scalar>& conditions) {
  const auto smallest = std::ranges::min_element(inputs, {}, &placed::rows);
  placed joined = std::move(*smallest);
  inputs.erase(smallest);
  while (!inputs.empty()) {
    const auto is_tied = [&](const placed& input) {
      return std::ranges::any_of(
          conditions, [&](const scalar& each) { return equates(each, *joined.root, *input.root); });
    };
    const auto weight = [&](const placed& plan) {
      return plan.cost + plan.rows * context.guess.row_width(*plan.root);
    };
    const bool any_tied = std::ranges::any_of(inputs, is_tied);
    placed best;
    auto chosen = inputs.end();
    for (auto input = inputs.begin(); input != inputs.end(); ++input) {
      if (any_tied && !is_tied(*input)) continue;
      op::join join;
      std::ranges::copy_if(conditions, std::back_inserter(join.conditions), [&](const scalar& each) {
        return can_compute_from(*joined.root, *input->root, each);
      });
      placed candidate = place_join(context, join, joined, *input);
      // Every input's own moves are paid for sooner or later, so they do not count against it.
      if (chosen == inputs.end() || weight(candidate) - input->cost < weight(best) - chosen->cost) {
        best = std::move(candidate);
        chosen = input;
      }
    }
    joined = std::move(best);
    inputs.erase(chosen);
    std::erase_if(conditions, [&](const scalar& each) { return can_compute(*joined.root, each); });
  }
  return joined;
}

}  // namespace sixty::sql::placer
