#pragma once

#include <atomic>

#include "actors/lib/exec/query_memory.hpp"
#include "actors/lib/store/spill_file.hpp"
#include "messages/base/error.hpp"

namespace sixty::exec {

/// What all the operators of one step on one node share. Any thread may use it.
struct query_context {
  query_context(node_memory& node, storage::spill_space& disk) : memory(node), spill(disk) {}

  /// Every loop that could run for long calls this, about once for each chunk.
  void check_cancelled() const {
    if (is_cancelled.load(std::memory_order_relaxed)) fail(errc::cancelled, "The job was cancelled.");
  }

  query_memory memory;
  storage::spill_file spill;
  std::atomic<bool> is_cancelled = false;
};

}  // namespace sixty::exec
