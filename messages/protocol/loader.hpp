#pragma once

#include <optional>
#include <variant>

#include "messages/plan/flow.hpp"
#include "messages/plan/load_options.hpp"
#include "messages/plan/reports.hpp"
#include "messages/protocol/address.hpp"

namespace sixty {

/// A DMS grants the oldest chunk that was offered to it.
struct chunk_credit {
  node_id dms = 0;
  SIXTY_FIELDS(dms)
};

struct chunk_done {
  node_id dms = 0;
  std::uint64_t sequence = 0;
  std::uint64_t rows = 0;
  std::uint64_t empty_rows = 0;
  std::uint64_t null_rows = 0;
  /// How many it has sent in `rows_rejected`.
  std::uint64_t rejects = 0;
  SIXTY_FIELDS(dms, sequence, rows, empty_rows, null_rows, rejects)
};

/// Some of a chunk's bad rows, before its `chunk_done`.
struct rows_rejected {
  node_id dms = 0;
  std::uint64_t sequence = 0;
  std::vector<bad_row> rows;
  SIXTY_FIELDS(dms, sequence, rows)
};

/// What one node's loader reads of a COPY INTO or a bulk copy.
struct load_share {
  flow_id flow;
  /// The shares count from 0, in the order of the files.
  std::uint32_t number = 0;
  std::vector<file_piece> pieces;
  /// In place of those: the named pipe from which a bulk copy's rows come.
  std::string pipe;
  load_options options;
  /// Its doors have only the nodes whose DMS it feeds.
  load_grant grant;
  /// Where its round robin starts.
  std::uint64_t first_turn = 0;
  SIXTY_FIELDS(flow, number, pieces, pipe, options, grant, first_turn)
};

/// The number of a node's own loader for a load. It has the node in its upper half, as a distribution's has.
constexpr std::uint64_t loader_address(node_id node, const flow_id& load) {
  constexpr std::uint64_t on_a_node = std::uint64_t{1} << 63;
  return on_a_node | std::uint64_t{load.step % (1 << 23)} << 40 | std::uint64_t{node} << 32 |
         (load.job & UINT32_MAX);
}
/// Nothing for a client's loader.
constexpr std::optional<node_id> node_of_loader(std::uint64_t number) {
  return number >> 63 != 0 ? std::optional<node_id>(number >> 32 & UINT8_MAX) : std::nullopt;
}

/// Cuts files into chunks and deals them out. A client's has its job's number.
struct loader_interface {
  static constexpr role kind = role::loader;
  using message = std::variant<chunk_credit, chunk_done, rows_rejected, release_job>;
};

}  // namespace sixty
