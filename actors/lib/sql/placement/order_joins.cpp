#include "actors/lib/sql/placement/order_joins.hpp"

#include <algorithm>
#include <bit>
#include <deque>

#include "actors/lib/sql/placement/join_graph.hpp"

namespace sixty::sql::placer {
namespace {

/// A search of all orders takes up to a millisecond, which only a query that reads many rows is worth.
std::size_t most_searched(const std::vector<join_plan>& inputs) {
  double rows = 0;
  for (const auto& each : inputs) rows += each.rows.rows;
  return rows < 10'000 ? 4 : rows < 1'000'000 ? 8 : 10;
}

class order_search {
 public:
  explicit order_search(join_graph& graph) : graph_(graph) {
    for (const auto& each : graph.scans()) parts_.push_back(&each);
    part_of_ = parts_;
  }

  const join_plan& best() {
    for (const std::size_t most = most_searched(graph_.scans()); parts_.size() > most;) join_cheapest_pair();
    if (!search(false)) search(true);
    return *by_subset_.back();
  }

 private:
  void join_cheapest_pair() {
    // The rows that a join gives are paid for again by those after it.
    const auto weight = [](const join_plan& plan) {
      return plan.cost - plan.left->cost - plan.right->cost + 10 * plan.rows.rows;
    };
    const join_plan* cheapest = nullptr;
    for (const auto& [first, second] : graph_.neighbours()) {
      if (part_of_[first] == part_of_[second]) continue;
      const auto [tried, is_new] = pairs_.try_emplace({part_of_[first], part_of_[second]});
      if (is_new) tried->second = graph_.joined(*part_of_[first], *part_of_[second], false);
      if (tried->second && (cheapest == nullptr || weight(*tried->second) < weight(*cheapest))) {
        cheapest = &*tried->second;
      }
    }
    if (cheapest == nullptr) cheapest = &products_.emplace_back(smallest_product());
    std::erase(parts_, cheapest->right);
    std::ranges::replace(parts_, cheapest->left, cheapest);
    std::ranges::replace(part_of_, cheapest->left, cheapest);
    std::ranges::replace(part_of_, cheapest->right, cheapest);
  }

  /// If all but one are waiting, the first of those needs nothing but that one.
  join_plan smallest_product() {
    std::vector<const join_plan*> sorted = parts_;
    std::ranges::sort(sorted, {}, [&](const join_plan* plan) {
      const bool is_waiting = graph_.is_waiting(*plan);
      return std::pair(is_waiting, is_waiting ? static_cast<double>(plan->input) : plan->rows.rows);
    });
    return graph_.joined(*sorted[0], *sorted[1], true).value();
  }

  /// Finds the best plan for each subset of the parts, from those of the subsets that it splits into.
  bool search(bool allows_products) {
    by_subset_.assign(std::size_t{1} << parts_.size(), std::nullopt);
    for (std::size_t subset = 1; subset < by_subset_.size(); ++subset) {
      std::optional<join_plan>& best = by_subset_[subset];
      if (std::has_single_bit(subset)) best = *parts_[std::countr_zero(subset)];
      const std::size_t rest = subset & (subset - 1);
      for (std::size_t second = rest; second != 0; second = (second - 1) & rest) {
        const auto& left = by_subset_[subset ^ second];
        const auto& right = by_subset_[second];
        if (!left || !right || (best && left->cost + right->cost >= best->cost)) continue;
        const auto tried = graph_.joined(*left, *right, allows_products);
        if (tried && (!best || tried->cost < best->cost)) best = tried;
      }
    }
    return by_subset_.back().has_value();
  }

  join_graph& graph_;
  /// The plans that are still to be joined, and for each input the one that has it.
  std::vector<const join_plan*> parts_;
  std::vector<const join_plan*> part_of_;
  std::map<std::pair<const join_plan*, const join_plan*>, std::optional<join_plan>> pairs_;
  std::deque<join_plan> products_;
  std::vector<std::optional<join_plan>> by_subset_;
};

}  // namespace

relation_ptr order_joins(const planning& context, const relation_ptr& top,
                         const optimizer::input_rewriter::pass& prepare) {
  join_region region = region_of(top);
  for (auto& input : region.inputs) input.rows = prepare(input.rows);
  join_graph graph(context, std::move(region), top);
  order_search search(graph);
  return graph.tree_of(search.best());
}

}  // namespace sixty::sql::placer
