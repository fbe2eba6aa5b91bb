#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/error.hpp"
#include "messages/base/fields.hpp"
#include "messages/plan/flow.hpp"

// What the warehouse says about itself. Clients see these field names; docs/protocol.md lists them.
namespace sixty {

struct actor_metrics {
  std::string role;
  std::uint64_t id = 0;
  std::string node;
  /// Messages delivered that the actor has not finished with, and the rows or text in them.
  std::uint64_t depth = 0;
  std::uint64_t peak_depth = 0;
  std::uint64_t queued_bytes = 0;
  std::uint64_t peak_queued_bytes = 0;
  /// The bytes of credit that the actor grants, or 0 if it grants none.
  std::uint64_t limit_bytes = 0;
  std::uint64_t processed = 0;
  std::uint64_t processed_bytes = 0;
  /// Over the last second or so.
  std::uint64_t bytes_per_second = 0;
  std::uint64_t credit_wait_ms = 0;
  SIXTY_FIELDS(role, id, node, depth, peak_depth, queued_bytes, peak_queued_bytes, limit_bytes, processed,
               processed_bytes, bytes_per_second, credit_wait_ms)
};

struct process_metrics {
  /// Its first.
  node_id node = 0;
  std::uint64_t resident_bytes = 0;
  SIXTY_FIELDS(node, resident_bytes)
};

struct metrics_report {
  std::vector<actor_metrics> actors;
  /// Nodes that did not answer in time.
  std::vector<std::string> silent_nodes;
  std::vector<process_metrics> processes;
  SIXTY_FIELDS(actors, silent_nodes, processes)
};

/// From the bus: a process was first heard, or went silent. A link that lost mail goes down and comes up
/// again.
struct link_changed {
  node_id peer = 0;
  bool is_up = false;
  /// Differs for each run of the peer.
  std::uint64_t incarnation = 0;
  SIXTY_FIELDS(peer, is_up, incarnation)
};

struct node_status {
  std::string name;
  std::string role;
  std::int64_t pid = 0;
  std::vector<distribution_id> distributions;
  /// Why the node cannot work, or empty if it can.
  std::string problem;
  node_id id = 0;

  SIXTY_FIELDS(name, role, pid, distributions, problem, id)
};

struct warehouse_endpoints {
  std::string client;
  /// A link, with its token.
  std::string console;
  std::string tds;
  SIXTY_FIELDS(client, console, tds)
};

struct status_report {
  /// "running", "pausing", "paused", or "waiting" while some distribution has no node that can work.
  std::string state;
  warehouse_endpoints endpoints;
  std::string server_key;
  std::vector<node_status> nodes;
  std::string service_level;
  /// What an operator should know about the safety of the data.
  std::optional<std::string> warning;

  SIXTY_FIELDS(state, endpoints, server_key, nodes, service_level, warning)
};

struct job_status {
  job_id id = 0;
  /// "running", "succeeded", "failed", "cancelled", or "lost" if only its commits are known.
  std::string state;
  std::string login;
  std::string command;
  std::uint64_t elapsed_ms = 0;
  std::optional<sixty::error> error;
  /// The latest that one of its statements gave.
  std::string label;
  /// By all of its scans.
  std::uint64_t segments_read = 0;
  std::uint64_t segments_skipped = 0;
  /// Clients are not told it.
  std::int64_t login_id = 0;

  SIXTY_FIELDS(id, state, login, command, elapsed_ms, error, label, segments_read, segments_skipped)
  SIXTY_BUS_FIELDS(login_id)
};

struct jobs_report {
  std::vector<job_status> jobs;
  SIXTY_FIELDS(jobs)
};

struct job_progress {
  /// Counted from 1. A load has one step.
  std::uint32_t step = 0;
  std::uint32_t steps = 0;
  /// Moved, loaded or returned so far by the statement.
  std::uint64_t rows = 0;
  SIXTY_FIELDS(step, steps, rows)
};

/// The socket on which a node takes a load's chunks.
struct load_door {
  /// Its name in the data folder's `run`, for a node on the control node's machine.
  std::string socket;
  /// Empty for a node on the control node's machine.
  std::string host;
  std::uint16_t port = 0;
  std::string server_key;
  node_id node = 0;

  SIXTY_FIELDS(socket, host, port, server_key, node)
};

/// All that a loader needs in order to send one load's chunks.
struct load_grant {
  std::string table;
  /// A column's initial value is its default.
  std::vector<column_definition> columns;
  std::string ticket;
  std::uint64_t chunk_size = 0;
  /// One for each compute node, in order.
  std::vector<load_door> doors;
  /// The positions of the hashed columns, and what else says where rows will go.
  std::vector<std::uint32_t> keys;
  std::uint32_t distributions = 1;
  std::uint64_t mailbox_limit = 0;
  /// The id of the identity column, or 0.
  std::int32_t identity_column = 0;
  SIXTY_FIELDS(table, columns, ticket, chunk_size, doors, keys, distributions, mailbox_limit, identity_column)
};

/// What a loader sent and heard back, for control to check before it commits.
struct load_totals {
  /// For each compute node, in order.
  std::vector<std::uint64_t> chunks;
  std::uint64_t rows = 0;
  /// Lines of only delimiters: those that were passed over, and those that became rows.
  std::uint64_t empty_rows = 0;
  std::uint64_t null_rows = 0;
  std::uint64_t rejects = 0;
  /// What was wrong with the first of them, and where.
  std::string first_reject;
  /// The positions of the columns that some file gave values for.
  std::vector<std::uint32_t> given_columns;
  SIXTY_FIELDS(chunks, rows, empty_rows, null_rows, rejects, first_reject, given_columns)
};

}  // namespace sixty
