#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/control/interface.hpp"

namespace sixty {

struct cluster_description {
  cluster_shape shape;
  /// By node id.
  std::vector<std::string> names;
  /// By node id: the host to give loaders, or empty for this machine.
  std::vector<std::string> hosts;
  /// Whether one process has all the nodes. If not, each has its own.
  bool is_one_process = true;
  /// Every node's report has to say the same.
  std::string topology;
};

/// Which processes can work. One can once it has answered control's latest `rejoin`, with the right topology
/// and store, and reaches all of its peers.
class node_roster {
 public:
  /// Rounds count up from `first_round`, which no earlier run of control has used.
  node_roster(cluster_description cluster, std::uint64_t first_round);

  /// The process cannot work until it answers the round that this returns.
  std::uint64_t suspend(node_id process);
  /// True if the process may now set up its store for this warehouse.
  bool take_report(node_report report, const snapshot& view);

  /// Why the first node that cannot work cannot, if there is one.
  std::optional<std::string> problem() const;
  std::vector<node_status> statuses() const;
  /// For each compute node.
  std::vector<load_door> doors() const;

 private:
  struct member {
    std::uint64_t round = 0;
    node_report report;
    std::string problem = "has not joined";
  };

  const member& member_of(node_id node) const { return members_.at(cluster_.is_one_process ? 0 : node); }
  std::string problem_with(const node_report& report, const snapshot& view) const;

  cluster_description cluster_;
  std::uint64_t last_round_;
  std::vector<member> members_;
};

}  // namespace sixty
