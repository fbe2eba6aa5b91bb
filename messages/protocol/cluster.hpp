// The cluster actor decides which nodes there are. Control decides which statements run, from the latest
// `cluster_state` that it has, which may be a little old. Mail between the two stays in order, and these
// invariants rest on that.
//
// 1. Control has a state before any client can reach it, and gets another with every change.
// 2. A shape's nodes stay until control has seen the shape replaced, and has left it out of `shapes_in_use`.
//    Control admits statements on its latest shape alone, so none is admitted on nodes that are going away.
// 3. Statements on a lost node are aborted before the node drops their work. Control gets, in this order, a
//    state in which the node cannot work, `abort_statements`, and the `rejoin` to pass on. Every `rejoin`
//    goes that way, so that none overtakes another. The node works again once it has answered the last.
// 4. A pause drains. When control sees one, it notes the jobs that use the nodes or wait for locks, and lets
//    no other job use them. The nodes stay until `jobs_drained` names that very pause.
// 5. Control passes on each commit before any later request, so a wait for a new scale sees that scale.
// 6. A `cluster_answer` follows the state that makes it true, so the session's next statement sees that
// state.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/protocol/control.hpp"

namespace sixty {

/// What a process says of itself in answer to `rejoin`, and whenever that changes.
struct node_report {
  /// The process's first node.
  node_id node = 0;
  std::uint64_t round = 0;
  std::int64_t pid = 0;
  load_door door;
  /// Its view of the topology, which has to be the control node's.
  std::string topology;
  /// The warehouse that its store belongs to, or empty for a new store.
  std::string warehouse;
  /// Those of `rejoin`'s distributions that the store has no folder for.
  std::vector<distribution_id> absent;
  /// Differs for each run of the process.
  std::uint64_t incarnation = 0;
  /// Those of the peers to which its links are up.
  std::vector<std::uint64_t> reaches;
  /// By node id, the incarnation that last marked its store, or 0. Hosts that see each other's marks share a
  /// store.
  std::vector<std::uint64_t> marks;

  /// Why it could not read or set up its store.
  std::string fault;

  SIXTY_FIELDS(node, round, pid, door, topology, warehouse, absent, incarnation, reaches, marks, fault)
};

/// Mail may have been lost, or an actor hit a bug, so no statement that uses both processes can be trusted to
/// finish.
struct disruption {
  error cause;
  node_id node = 0;
  /// If this is control, the node has to rejoin before work goes on.
  node_id peer = control_node;

  SIXTY_FIELDS(cause, node, peer)
};

/// The earlier shapes on which statements still run, now that control has seen this assignment.
struct shapes_in_use {
  std::uint64_t assignment = 0;
  std::vector<cluster_shape> shapes;
  SIXTY_FIELDS(assignment, shapes)
};

/// The jobs that this pause let finish have ended.
struct jobs_drained {
  std::uint64_t pause = 0;
  SIXTY_FIELDS(pause)
};

/// The statement that sent `await_cluster` has ended, answered or not.
struct stop_awaiting {
  job_id job = 0;
  SIXTY_FIELDS(job)
};

/// The answer to `ask_if_idle`.
struct nodes_idle {};

/// A statement needs the nodes, which rest only for want of work.
struct wake_nodes {};

/// The roster of nodes, the assignment of distributions, scaling and pausing. It runs beside control, and its
/// number is 0.
struct cluster_interface {
  static constexpr role kind = role::cluster;
  using message = std::variant<node_report, link_changed, disruption, new_snapshot, await_cluster,
                               stop_awaiting, shapes_in_use, jobs_drained, nodes_idle, wake_nodes>;
};

}  // namespace sixty
