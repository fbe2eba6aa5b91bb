#include "actors/lib/sql/lowering/lower_union.hpp"

#include <algorithm>

namespace sixty::sql::lowering {
namespace {

using kind = division::kind;

/// Nothing unless the inputs can all be read in one way, whichever that turns out to be.
std::optional<division> common_division(const std::vector<fragment>& inputs) {
  division common = inputs[0].divided;
  bool have_same_partitions = true;
  for (const auto& input : inputs) {
    const division& own = input.divided;
    if (own.what != common.what) return std::nullopt;
    common.needs_partitions |= own.needs_partitions;
    have_same_partitions &=
        own.partitions == common.partitions && own.is_by_distribution == common.is_by_distribution;
    if (own.keys.size() != common.keys.size()) common.keys.clear();
    for (std::size_t i = 0; i < common.keys.size(); ++i) {
      std::erase_if(common.keys[i], [&](column_id id) { return !own.keys[i].contains(id); });
    }
  }
  if (have_same_partitions) return common;
  return common.needs_partitions ? std::nullopt : std::optional(division());
}

}  // namespace

fragment lower_union(operator_list& list, physical::union_all plan, std::vector<fragment> inputs) {
  if (plan.is_recursive) {
    for (auto& input : inputs) list.gather(input);
  }
  const auto common = common_division(inputs);
  fragment all{.columns = inputs[0].columns, .divided = common.value_or(division{kind::settled})};
  physical::positions places;
  for (auto& input : inputs) {
    if (!common) list.settle(input);
    places.push_back(input.top);
    all.leaves.insert(all.leaves.end(), input.leaves.begin(), input.leaves.end());
    all.is_filtered |= input.is_filtered;
    all.filters_falsify |= input.filters_falsify;
    if (plan.is_recursive) continue;
    for (auto& [id, scans] : input.targets) all.targets[id].merge(scans);
  }
  all.top = list.add(plan, std::move(places), all.columns, plan.is_recursive ? "Recursion" : "Union all");
  return all;
}

}  // namespace sixty::sql::lowering
