#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"

namespace sixty {

/// The control node is 0, and compute nodes count from 1.
using node_id = std::uint32_t;
/// Distributions count from 1. Number 0 is the control node's, which holds gathered rows and no tables.
using distribution_id = std::uint32_t;

inline constexpr node_id control_node = 0;
inline constexpr distribution_id control_distribution = 0;
inline constexpr std::uint32_t most_nodes = 128;

enum class node_placement : std::uint8_t { threads, processes, hosts };

/// control, compute1, compute2 and so on.
std::string node_name(node_id node);
/// From 1 up.
std::vector<node_id> first_nodes(std::uint32_t count);

/// Every compute node has an actor for every distribution, so that statements from before and after a
/// reassignment can run side by side.
constexpr std::uint64_t distribution_address(node_id node, distribution_id distribution) {
  return std::uint64_t{node} << 32 | distribution;
}

/// Which node has which distributions. A statement keeps the one that it was planned for.
struct cluster_shape {
  std::uint32_t nodes = 1;
  std::uint32_t distributions = 60;
  /// Null for equal runs on the first nodes.
  std::shared_ptr<const std::vector<node_id>> assignment;

  /// `owners` is by distribution, from 0.
  static cluster_shape assigned(const std::vector<node_id>& owners);

  node_id node_of(distribution_id distribution) const {
    if (assignment != nullptr) return assignment->at(distribution);
    return distribution == control_distribution ? control_node
                                                : (distribution - 1) * nodes / distributions + 1;
  }
  std::uint64_t address_of(distribution_id distribution) const {
    return distribution_address(node_of(distribution), distribution);
  }
  std::vector<distribution_id> distributions_of(node_id node) const;
  std::vector<node_id> owners() const;
  /// The compute nodes, in order. There is a gap where one has failed.
  std::vector<node_id> members() const;
  bool has(node_id node) const { return !distributions_of(node).empty(); }
  bool operator==(const cluster_shape& other) const;
  SIXTY_FIELDS(nodes, distributions, assignment)
};

}  // namespace sixty
