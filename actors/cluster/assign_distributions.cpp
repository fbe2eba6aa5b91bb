#include "actors/cluster/assign_distributions.hpp"

#include <algorithm>
#include <utility>

namespace sixty {
namespace {

/// Less than this is not worth an irregular assignment.
constexpr std::uint64_t negligible_bytes = 16 * kibibyte;

struct candidate {
  /// Positions among the nodes, by distribution.
  std::vector<std::size_t> places;
  std::uint64_t fullest = 0;
};

/// Each, from the largest down, goes to the emptiest node that has room for another.
candidate largest_first(std::size_t nodes, const std::vector<std::uint64_t>& sizes, bool in_equal_numbers) {
  auto order = first_nodes(sizes.size() - 1);
  std::ranges::stable_sort(order, std::greater(), [&](distribution_id id) { return sizes[id]; });
  candidate made{std::vector<std::size_t>(sizes.size())};
  std::vector<std::pair<std::uint64_t, std::size_t>> loads(nodes);
  const auto is_full = [&](const auto& load) {
    return in_equal_numbers &&
           load.second >=
               order.size() / nodes + (std::cmp_less(&load - loads.data(), order.size() % nodes) ? 1 : 0);
  };
  for (const distribution_id id : order) {
    const auto emptiest =
        std::ranges::min_element(loads, {}, [&](const auto& load) { return std::pair(is_full(load), load); });
    *emptiest = {emptiest->first + sizes[id], emptiest->second + 1};
    made.places[id] = emptiest - loads.begin();
    made.fullest = std::max(made.fullest, emptiest->first);
  }
  return made;
}

candidate equal_runs(std::size_t nodes, const std::vector<std::uint64_t>& sizes) {
  candidate made{std::vector<std::size_t>(sizes.size())};
  std::vector<std::uint64_t> loads(nodes);
  for (distribution_id id = 1; id < sizes.size(); ++id) {
    made.places[id] = (id - 1) * nodes / (sizes.size() - 1);
    made.fullest = std::max(made.fullest, loads[made.places[id]] += sizes[id]);
  }
  return made;
}

/// A node keeps up to an equal number of those that it has, and the others go to the nodes that have fewest.
candidate staying(const std::vector<node_id>& nodes, const std::vector<std::uint64_t>& sizes,
                  const cluster_shape& before) {
  const std::size_t most = (sizes.size() - 2) / nodes.size() + 1;
  candidate made{std::vector<std::size_t>(sizes.size())};
  std::vector<std::pair<std::size_t, std::uint64_t>> loads(nodes.size());
  const auto put = [&](distribution_id id, std::size_t place) {
    made.places[id] = place;
    ++loads[place].first;
    made.fullest = std::max(made.fullest, loads[place].second += sizes[id]);
  };
  std::vector<distribution_id> moving;
  for (distribution_id id = 1; id < sizes.size(); ++id) {
    const auto place = static_cast<std::size_t>(std::ranges::find(nodes, before.node_of(id)) - nodes.begin());
    place < nodes.size() && loads[place].first < most ? put(id, place) : moving.push_back(id);
  }
  for (const distribution_id id : moving) put(id, std::ranges::min_element(loads) - loads.begin());
  // A node with none would be no member.
  if (std::ranges::min(loads).first == 0) made.fullest = UINT64_MAX;
  return made;
}

}  // namespace

std::vector<std::uint64_t> distribution_sizes(const snapshot& view) {
  std::vector<std::uint64_t> sizes(view.distributions + 1);
  for (const auto& [key, database] : view.databases) {
    for (const auto& each : objects_of(database)) {
      if (each.table == nullptr || each.table->definition.distribution == distribution_kind::replicate) {
        continue;
      }
      for (const auto& stored : each.table->segments) {
        sizes.at(stored->file.distribution) += stored->own_bytes();
      }
    }
  }
  return sizes;
}

cluster_shape assign_distributions(const std::vector<node_id>& nodes, const std::vector<std::uint64_t>& sizes,
                                   const cluster_shape* before) {
  std::vector all{equal_runs(nodes.size(), sizes), largest_first(nodes.size(), sizes, true),
                  largest_first(nodes.size(), sizes, false)};
  if (before != nullptr) all.insert(all.begin(), staying(nodes, sizes, *before));
  const std::uint64_t best = std::ranges::min(all, {}, &candidate::fullest).fullest;
  const candidate& chosen = *std::ranges::find_if(
      all, [&](const candidate& each) { return each.fullest <= best + best / 10 + negligible_bytes; });
  std::vector<node_id> owners{control_node};
  for (distribution_id id = 1; id < sizes.size(); ++id) owners.push_back(nodes[chosen.places[id]]);
  return cluster_shape::assigned(owners);
}

}  // namespace sixty
