#pragma once

#include <string>
#include <variant>

#include "messages/base/fields.hpp"
#include "messages/batch/batch.hpp"
#include "messages/plan/flow.hpp"
#include "messages/plan/operator_figures.hpp"
#include "messages/plan/text_format.hpp"
#include "messages/protocol/address.hpp"
#include "messages/protocol/loader.hpp"

namespace sixty {

/// Starts a flow. A load's session is told `flow_opened`: by the door, if the load is a client's.
struct open_flow {
  flow_id flow;
  flow_target target;
  routing route;
  /// What a client's loader shows at the door.
  std::string ticket;
  /// The number of a load's loader, and otherwise 0.
  std::uint64_t loader = 0;
  SIXTY_FIELDS(flow, target, route, ticket, loader)
};

/// A loader asks for credit for its next chunk. The reply is `chunk_credit`.
struct offer_chunk {
  flow_id flow;
  std::uint64_t bytes = 0;
  SIXTY_FIELDS(flow, bytes)
};

struct chunk_header {
  /// Among the chunks for this DMS, from 0.
  std::uint64_t sequence = 0;
  std::uint64_t first_line = 0;
  text_format format;
  /// The DMS gives the chunk up once it has more bad rows.
  std::uint64_t tolerance = 0;
  /// About how many of the load's rows come before it, for round robin to go on from.
  std::uint64_t rows_before = 0;
  /// The chunk is of a Parquet file, and holds blocks of columns in place of text.
  bool has_field_blocks = false;
  SIXTY_FIELDS(sequence, first_line, format, tolerance, rows_before, has_field_blocks)
};

/// Whole records of a file. The reply, `chunk_done`, comes once their rows have all been sent on.
struct text_chunk {
  flow_id flow;
  chunk_header header;
  /// Has slack after it.
  shared_bytes text;

  std::size_t payload_size() const { return text.view.size(); }
  SIXTY_FIELDS(flow, header, text)
};

/// Rows of a move, from this node's engine. The reply, `rows_taken`, comes once they have all been sent on.
struct route_rows {
  flow_id flow;
  batch rows;

  std::size_t payload_size() const { return rows.size(); }
  SIXTY_FIELDS(flow, rows)
};

/// The flow had this many chunks or batches. Once every distribution has confirmed its share of them,
/// the session is told `flow_closed`.
struct close_flow {
  flow_id flow;
  std::uint64_t inputs = 0;
  /// Of the step that made a move's rows.
  std::vector<operator_figures> figures;
  SIXTY_FIELDS(flow, inputs, figures)
};

/// A distribution grants the oldest batch that was offered to it.
struct batch_credit {
  flow_id flow;
  distribution_id distribution = 0;
  SIXTY_FIELDS(flow, distribution)
};

struct identities_granted {
  flow_id flow;
  std::uint64_t input = 0;
  std::uint64_t first = 0;
  SIXTY_FIELDS(flow, input, first)
};

/// A distribution has all that the stream's totals say.
struct stream_confirmed {
  flow_id flow;
  SIXTY_FIELDS(flow)
};

/// Converts, hashes and routes rows, for loads and moves alike. Its number is its node's. Given a
/// `load_share`, it starts a loader on its node, which it stops when the job is released.
struct dms_interface {
  static constexpr role kind = role::dms;
  using message = std::variant<open_flow, offer_chunk, text_chunk, route_rows, close_flow, batch_credit,
                               identities_granted, stream_confirmed, load_share, release_job>;
};

}  // namespace sixty
