#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/batch/batch.hpp"
#include "messages/catalog/snapshot.hpp"
#include "messages/plan/activity.hpp"
#include "messages/plan/external_files.hpp"
#include "messages/plan/load_request.hpp"
#include "messages/plan/operator_figures.hpp"
#include "messages/plan/reports.hpp"
#include "messages/protocol/address.hpp"
#include "messages/protocol/calls.hpp"

namespace sixty {

/// The calls of a driver's request, of which those from `first` on have yet to run.
struct waiting_calls {
  std::shared_ptr<const std::vector<procedure_call>> all;
  std::uint32_t first = 0;
  SIXTY_FIELDS(all, first)
};

/// Runs batches in order, as one job, up to the first error. A detached job outlives its client and returns
/// no rows.
struct run_sql {
  std::vector<std::string> batches;
  bool detach = false;
  /// EXPLAIN gives the lines of a tree, for a person, in place of XML.
  bool plans_as_trees = false;
  /// In place of the batches. The client hears `call_returned`, unless an error ends it.
  std::optional<procedure_call> call;
  /// Where the batch starts in its script. If set, errors count lines from there, and the client hears
  /// `job_effects`.
  std::optional<std::uint32_t> script_line;
  /// The session may run some of them as a part of `call`, as `job_done` then says.
  waiting_calls later;
  /// With `script_line`: the client hears `script_event`s, and under SHOWPLAN_XML gets trees if it asked for
  /// those.
  bool tells_events = false;
  SIXTY_FIELDS(batches, detach, plans_as_trees, call, script_line, later, tells_events)
};

/// The rows for the last INSERT BULK, as the frames of `bulk_source.hpp`.
struct load_bulk_rows {
  /// A named pipe, to which the client writes them while the job runs.
  std::string path;
  SIXTY_FIELDS(path)
};

/// Between jobs: makes the session as it was when it opened.
struct reset_session {
  bool keeps_transaction = false;
  SIXTY_FIELDS(keeps_transaction)
};

/// From control to the tuple mover's session.
struct tidy_table {
  object_id id = 0;
  SIXTY_FIELDS(id)
};

struct load_progress {
  actor_metrics loader;
  /// From 0 to 1. Unset if the size of its files is not known.
  std::optional<double> part_sent;
  SIXTY_FIELDS(loader, part_sent)
};

/// Commits the load or, given the loader's error, fails it.
struct finish_load {
  load_totals totals;
  std::optional<error> fault;
  SIXTY_FIELDS(totals, fault)
};

/// From a node's own loader, about ten times a second.
struct share_progress {
  flow_id flow;
  std::uint32_t share = 0;
  load_progress so_far;
  /// The last time.
  std::optional<finish_load> end;
  SIXTY_FIELDS(flow, share, so_far, end)
};

/// From an engine, before it ends a step that has something to say of files.
struct files_done {
  flow_id flow;
  file_reports reports;
  SIXTY_FIELDS(flow, reports)
};

/// The client has finished with one `result_rows`.
struct more_rows {};

struct client_gone {};

/// The job is cancelled, the transaction rolled back, and the connection closed.
struct session_killed {
  /// For the client.
  std::string reason;
  SIXTY_FIELDS(reason)
};

/// Fails the job unless it is already committing. Job 0 is whichever one is running.
struct abort_job {
  job_id job = 0;
  error cause;
  /// Set by a node, for the step that failed there.
  std::optional<std::uint32_t> step;
  SIXTY_FIELDS(job, cause, step)
};

struct job_opened {
  job_id job = 0;
  SIXTY_FIELDS(job)
};

struct statement_opened {
  std::uint64_t ticket = 0;
  snapshot_ptr latest;
  cluster_shape shape;
  /// 0 unless one was asked for.
  std::uint64_t request_id = 0;
  SIXTY_FIELDS(ticket, latest, shape, request_id)
};

struct activity_report {
  std::uint64_t ticket = 0;
  activity found;
  /// Why the stored history could not be read.
  std::optional<error> fault;
  SIXTY_FIELDS(ticket, found, fault)
};

struct statement_admitted {
  std::uint64_t ticket = 0;
  std::vector<load_door> doors;
  SIXTY_FIELDS(ticket, doors)
};

struct commit_ended {
  std::optional<error> fault;
  SIXTY_FIELDS(fault)
};

struct flow_opened {
  flow_id flow;
  SIXTY_FIELDS(flow)
};

struct distribution_rows {
  distribution_id distribution = 0;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  SIXTY_FIELDS(distribution, rows, bytes)
};

/// One DMS has finished, and these rows have been confirmed.
struct flow_closed {
  flow_id flow;
  node_id node = 0;
  std::vector<distribution_rows> sent;
  /// What the engine said when it closed the flow.
  std::vector<operator_figures> figures;
  /// How many ids it has sent in `rows_marked`.
  std::uint64_t marked = 0;
  SIXTY_FIELDS(flow, node, sent, figures, marked)
};

/// One column, with the id of the row that each of a change's rows deletes, or NULL.
struct rows_marked {
  flow_id flow;
  batch ids;

  std::size_t payload_size() const { return ids.size(); }
  SIXTY_FIELDS(flow, ids)
};

struct segments_sealed {
  flow_id flow;
  std::vector<segment> segments;
  SIXTY_FIELDS(flow, segments)
};

struct segments_checked {
  flow_id flow;
  std::vector<std::string> faults;

  SIXTY_FIELDS(flow, faults)
};

/// The engine needs a `rows_taken` for each.
struct returned_rows {
  flow_id flow;
  node_id node = 0;
  std::uint64_t sequence = 0;
  batch rows;

  std::size_t payload_size() const { return rows.size(); }
  SIXTY_FIELDS(flow, node, sequence, rows)
};

struct return_ended {
  flow_id flow;
  node_id node = 0;
  std::uint64_t batches = 0;
  std::vector<operator_figures> figures;
  SIXTY_FIELDS(flow, node, batches, figures)
};

/// Runs one client's jobs, one at a time, each statement against one snapshot.
struct session_interface {
  static constexpr role kind = role::session;
  using message =
      std::variant<run_sql, load_bulk_rows, reset_session, begin_load, tidy_table, load_progress, finish_load,
                   share_progress, files_done, more_rows, client_gone, session_killed, metrics_report,
                   activity_report, abort_job, job_opened, statement_opened, statement_admitted, commit_ended,
                   flow_opened, flow_closed, rows_marked, segments_sealed, segments_checked, segment_piece,
                   returned_rows, return_ended>;
};

}  // namespace sixty
