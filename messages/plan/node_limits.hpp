#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "messages/base/bytes.hpp"

namespace sixty {

/// A topology's limits, the same on every node, and how a node's memory is divided.
struct node_limits {
  std::uint64_t memory = 0;
  std::uint64_t threads = 0;
  std::uint64_t chunk_size = 0;
  std::uint64_t mailbox_limit = 0;
  /// Bytes a second, or 0 for no limit.
  std::uint64_t write_limit = 0;
  std::uint64_t delta_limit = mebibyte;
  /// The bytes that a distribution has room for, for projections alone. 0 if it is not known.
  std::uint64_t capacity = 0;
  /// The disk for copies of the segments at `store.url`. Unset for a quarter of it.
  std::optional<std::uint64_t> cache;
  /// The disk that a node's spills may take. Unset for all but the last tenth.
  std::optional<std::uint64_t> spill;

  // Mailboxes and chunks get a tenth each by default, when the topology is read.
  /// Running steps come first, and the cache of decoded columns has what they leave.
  std::uint64_t engine_memory() const { return memory * 2 / 5; }
  std::uint64_t moved_rows_memory() const { return memory * 3 / 20; }
  std::uint64_t write_buffer_memory() const { return memory / 5; }
  std::uint64_t encoding_memory() const { return memory / 20; }

  /// Enough chunks to keep every thread converting while as many again are on their way.
  std::uint64_t dms_mailbox_limit() const {
    return std::clamp(memory / 20 / chunk_size, std::uint64_t{2}, 2 * threads) * chunk_size;
  }
  /// Several batches fit in a mailbox, so that its depth shows how full it is.
  std::uint64_t batch_size() const { return mailbox_limit / 8; }
  /// More at once would only make each of them spill.
  std::uint64_t concurrent_queries() const {
    return std::clamp<std::uint64_t>(engine_memory() / (128 * mebibyte), 4, 32);
  }
};

}  // namespace sixty
