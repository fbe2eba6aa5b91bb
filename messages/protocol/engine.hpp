#pragma once

#include <variant>

#include "messages/plan/flow.hpp"
#include "messages/plan/step.hpp"
#include "messages/plan/sweep.hpp"
#include "messages/protocol/address.hpp"

namespace sixty {

/// Runs a step whose moved inputs are whole. Its rows go to this node's DMS, or to the session as
/// `returned_rows`.
struct run_step {
  flow_id flow;
  step work;
  /// It is expected to end at once, and so goes ahead of other steps.
  bool is_short = false;
  SIXTY_FIELDS(flow, work, is_short)
};

/// Credit for one more batch of the step.
struct rows_taken {
  flow_id flow;
  SIXTY_FIELDS(flow)
};

/// A distribution hands over rows that a move has brought it.
struct keep_moved {
  flow_id flow;
  distribution_id distribution = 0;
  batch rows;
  std::uint64_t job_memory = 0;
  /// What the distribution has taken for them from the node's budget. With none, they hold its credit until
  /// the reply, `moved_spilled`.
  std::uint64_t budgeted = 0;
  SIXTY_FIELDS(flow, distribution, rows, job_memory, budgeted)
};

/// A distribution has just written these, so they need no check.
struct segments_written {
  std::vector<segment_file> files;
  SIXTY_FIELDS(files)
};

/// A distribution's finished segments of a small write, which have yet to be stored. Once the engine has
/// those of all `senders`, it puts them in one object, and tells the session `segments_sealed` for each.
struct pack_segments {
  flow_id flow;
  std::uint32_t senders = 0;
  std::vector<segment> segments;
  /// Of their files, end to end.
  shared_bytes bytes;
  SIXTY_FIELDS(flow, senders, segments, bytes)
};

/// The node's share of its machine, now that this has more nodes or fewer.
struct set_memory {
  std::uint64_t bytes = 0;
  SIXTY_FIELDS(bytes)
};

/// Forgets the decoded columns, so that the next queries read them from the files.
struct empty_cache {};

/// Runs steps. Its number is its node's.
struct engine_interface {
  static constexpr role kind = role::engine;
  using message = std::variant<run_step, rows_taken, keep_moved, segments_written, segment_piece, sweep,
                               release_job, empty_cache, pack_segments, set_memory>;
};

}  // namespace sixty
