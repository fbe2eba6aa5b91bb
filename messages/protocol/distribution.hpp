#pragma once

#include <optional>
#include <string>
#include <variant>

#include "messages/batch/batch.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/plan/flow.hpp"
#include "messages/plan/sweep.hpp"
#include "messages/protocol/address.hpp"

namespace sixty {

/// A DMS asks for credit for one batch. The reply is `batch_credit`. A stream's first offer carries the
/// target.
struct offer_batch {
  flow_id flow;
  node_id sender = 0;
  std::uint64_t bytes = 0;
  std::optional<flow_target> target;
  /// With the target: how many distributions share the node's buffers.
  std::uint32_t sharers = 1;

  SIXTY_FIELDS(flow, sender, bytes, target, sharers)
};

struct row_batch {
  flow_id flow;
  node_id sender = 0;
  /// Within the stream, from 0.
  std::uint64_t sequence = 0;
  /// Those of a partitioned table have one more column, with each one's partition.
  batch rows;

  std::size_t payload_size() const { return rows.size(); }
  SIXTY_FIELDS(flow, sender, sequence, rows)
};

struct stream_totals {
  std::uint64_t batches = 0;
  std::uint64_t rows = 0;

  bool operator==(const stream_totals&) const = default;
  SIXTY_FIELDS(batches, rows)
};

/// The reply is `stream_confirmed`, once the rows of a move can be read.
struct end_stream {
  flow_id flow;
  node_id sender = 0;
  stream_totals sent;
  SIXTY_FIELDS(flow, sender, sent)
};

/// One batch that had no room in memory is on the disk, or is no longer wanted.
struct moved_spilled {
  flow_id flow;
  SIXTY_FIELDS(flow)
};

/// Finishes and syncs a flow's segments, then tells its session `segments_sealed`.
/// From then on they may be committed, so only a sweep deletes them.
struct seal_flow {
  flow_id flow;
  /// The whole write is small, so rows that are still buffered may be given as a delta instead.
  bool as_delta = false;
  /// If not 0, the write is small enough for one object in a store, and so many of this node's distributions
  /// have rows of it.
  std::uint32_t pack_senders = 0;
  SIXTY_FIELDS(flow, as_delta, pack_senders)
};

/// The reply is `segment_piece`.
struct read_segment {
  flow_id flow;
  /// The node whose engine wants it. Unset if the flow's session does.
  std::optional<node_id> reader;
  segment_file file;
  std::uint64_t offset = 0;

  SIXTY_FIELDS(flow, reader, file, offset)
};

/// Reads each file whole, however lately it was checked. The session is told `segments_checked`.
struct check_segments {
  flow_id flow;
  std::vector<segment_file> files;

  SIXTY_FIELDS(flow, files)
};

/// Owns one distribution's buffers and segments. Its number is a distribution_address.
struct distribution_interface {
  static constexpr role kind = role::distribution;
  using message = std::variant<offer_batch, row_batch, end_stream, moved_spilled, seal_flow, read_segment,
                               check_segments, sweep, release_job>;
};

}  // namespace sixty
