#pragma once

#include "messages/catalog/snapshot.hpp"
#include "messages/plan/cluster_shape.hpp"

namespace sixty {

/// What each distribution stores, from 0. Every node reads a replicated table, so those do not count.
std::vector<std::uint64_t> distribution_sizes(const snapshot& view);

/// The most regular assignment whose fullest node is within a tenth of the best that is found: equal runs, or
/// equal numbers, or any. Given the one `before`, it prefers to leave distributions where they are cached.
cluster_shape assign_distributions(const std::vector<node_id>& nodes, const std::vector<std::uint64_t>& sizes,
                                   const cluster_shape* before = nullptr);

}  // namespace sixty
