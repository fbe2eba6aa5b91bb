#pragma once

#include <chrono>
#include <map>

#include "messages/protocol/cluster.hpp"

namespace sixty {

struct cluster_description {
  node_placement placement = node_placement::threads;
  /// What the topology says, which scaling may have overridden.
  std::uint32_t configured_nodes = 1;
  /// Of compute1, compute2 and so on, if they are on hosts.
  std::vector<std::string> hosts;
  /// Every node's report has to say the same.
  std::string topology;
  /// Zero for never.
  std::chrono::seconds pause_after{};
  /// The segments are at `store.url`, and a node answers only the control node that the store names.
  bool has_shared_store = false;
};

/// Which processes can work. One can once it has answered the latest `rejoin` with the right topology
/// and store, and reaches those that it works with.
class node_roster {
 public:
  /// `home` is the assignment that the warehouse started with, for which no store has to be shared. Rounds
  /// count up from `first_round`, which no earlier run of control has used.
  node_roster(cluster_description cluster, const cluster_shape& home, std::uint64_t first_round)
      : cluster_(std::move(cluster)), home_(home), last_round_(first_round) {}

  /// The process cannot work until it answers the round that this returns.
  std::uint64_t suspend(node_id process);
  void forget(node_id process) { members_.erase(process); }
  /// Those that its store has to have folders for.
  std::vector<distribution_id> distributions_at_home(node_id process) const;
  /// True if the process may now set up its store for this warehouse.
  bool take_report(node_report report, const snapshot& view);

  /// Why work cannot run in that shape, if it cannot.
  std::optional<std::string> problem(const cluster_shape& shape) const;
  /// The first of the candidates that can work together.
  std::vector<node_id> usable(const std::vector<node_id>& candidates, std::size_t most) const;
  /// Why these nodes cannot take each other's distributions, if they cannot.
  std::optional<std::string> sharing_problem(const std::vector<node_id>& nodes) const;
  /// Whether the loss of one of these hosts would lose rows, as far as those that have joined can show.
  bool hosts_have_only_copies(const std::vector<node_id>& candidates) const;

  node_status status_of(node_id node, const cluster_shape& shape) const;
  std::vector<load_door> doors(const cluster_shape& shape) const;

 private:
  struct member {
    std::uint64_t round = 0;
    node_report report;
    std::string problem = "has not joined";
  };

  const member& member_of(node_id node) const;
  bool reaches(node_id from, node_id to) const;
  std::string problem_of(node_id node, const std::vector<node_id>& peers) const;
  std::string problem_with(const node_report& report, const snapshot& view) const;

  cluster_description cluster_;
  cluster_shape home_;
  std::uint64_t last_round_;
  std::map<node_id, member> members_;
};

}  // namespace sixty
