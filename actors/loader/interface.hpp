#pragma once

#include <optional>
#include <variant>

#include "messages/address.hpp"
#include "messages/flow.hpp"
#include "messages/text_format.hpp"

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
  /// The chunk's first bad row. None of such a chunk's rows are sent on.
  std::optional<bad_row> bad;
  SIXTY_FIELDS(dms, sequence, rows, bad)
};

/// Cuts files into chunks and deals them out. Its number is its job's.
struct loader_interface {
  static constexpr role kind = role::loader;
  using message = std::variant<chunk_credit, chunk_done>;
};

}  // namespace sixty
