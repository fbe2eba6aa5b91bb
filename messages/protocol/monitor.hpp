#pragma once

#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/plan/reports.hpp"
#include "messages/protocol/address.hpp"

namespace sixty {

/// The control node's monitor gathers every process's metrics and sends the client a `metrics_report`.
struct ask_metrics {
  std::uint64_t client = 0;
  /// The report goes to the client's session instead, for a system view.
  bool is_for_session = false;
  cluster_shape shape;
  SIXTY_FIELDS(client, is_for_session, shape)
};

/// Idle actors that have no part in this assignment of distributions are left out.
struct read_mailboxes {
  std::uint64_t round = 0;
  std::vector<node_id> owners;

  SIXTY_FIELDS(round, owners)
};

struct mailbox_readings {
  std::uint64_t round = 0;
  node_id process = 0;
  std::vector<actor_metrics> actors;
  std::uint64_t resident_bytes = 0;
  SIXTY_FIELDS(round, process, actors, resident_bytes)
};

/// A client's loader is not on the bus, and a node's ends with its load, so their counters come through the
/// session.
struct loader_reading {
  actor_metrics loader;
  bool has_ended = false;
  SIXTY_FIELDS(loader, has_ended)
};

/// The reply, to the cluster actor, is a `node_report` of this round.
struct rejoin {
  std::uint64_t round = 0;
  /// Set if the store is to be set up, and marked as this warehouse's.
  std::string claim_for;
  /// Those that the store should have folders for.
  std::vector<distribution_id> distributions;
  /// Drops all that the process does for any job. No session is told, so control has to have aborted them.
  bool drops_work = false;

  SIXTY_FIELDS(round, claim_for, distributions, drops_work)
};

/// The compute processes to keep links to. The reply is a `node_report` of the last round.
struct set_peers {
  std::vector<node_id> peers;

  SIXTY_FIELDS(peers)
};

/// Reads one process's mailboxes, and tells the cluster actor of its health. Its number is that of the
/// process's first node.
struct monitor_interface {
  static constexpr role kind = role::monitor;
  using message = std::variant<ask_metrics, read_mailboxes, mailbox_readings, loader_reading, rejoin,
                               set_peers, link_changed>;
};

}  // namespace sixty
