#pragma once

#include <utility>

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Inner-joins all inputs, each under the conditions that it completes, which are removed. It starts from the
/// smallest input and greedily adds whichever costs least, preferring one that an equality ties to those
/// already joined.
placed order_joins(const planning& context, std::vector<placed> inputs, std::vector<scalar>& conditions);

/// Removes and returns the conditions that satisfy `wanted`.
template <class Predicate>
std::vector<scalar> take_conditions(std::vector<scalar>& conditions, const Predicate& wanted) {
  std::vector<scalar> taken;
  for (auto& condition : std::exchange(conditions, {})) {
    (wanted(condition) ? taken : conditions).push_back(std::move(condition));
  }
  return taken;
}

}  // namespace sixty::sql::placer
