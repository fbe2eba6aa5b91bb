#pragma once

#include <algorithm>
#include <string>

#include "actors/lib/os/memory_budget.hpp"
#include "actors/lib/os/thread_pool.hpp"
#include "actors/lib/store/segment_store.hpp"
#include "actors/lib/store/spill_file.hpp"
#include "messages/plan/node_limits.hpp"

namespace sixty {

/// The process's thread pool, as all of its nodes share it.
struct worker_pools {
  explicit worker_pools(std::size_t threads) : compute(threads) {}
  /// All are closed before any goes, since a task of one may submit to another.
  ~worker_pools() { close(); }

  void close() {
    reading.close();
    disk.close();
    compute.close();
  }

  os::thread_pool compute;
  /// For waiting on the disk. Syncs of many files overlap.
  os::lane disk{compute, 8};
  /// For loaders, each of which may wait for its file without keeping another waiting.
  os::lane reading{compute, 4096};
};

struct load_share;
namespace storage {
class shared_segments;
}

/// What the actors of one node share: its settings, and counters of its memory and disk. It outlives them and
/// their work on the pools.
struct node {
  node(node_id id, std::uint32_t distributions, node_limits limits, worker_pools& pools,
       const fs::path& store_folder, const fs::path& scratch_folder)
      : id(id),
        name(node_name(id)),
        distributions(distributions),
        limits(limits),
        pools(pools),
        spill{scratch_folder / "spill", limits.spill},
        store(store_folder, scratch_folder / "copies"),
        moved(limits.moved_rows_memory()),
        encoding(limits.encoding_memory()),
        write_buffers(limits.write_buffer_memory()) {}

  node_id id;
  std::string name;
  /// In the whole warehouse.
  std::uint32_t distributions;
  /// As it started. The budgets below follow any later change in its share of the machine.
  node_limits limits;
  worker_pools& pools;
  storage::spill_space spill;
  const storage::segment_store store;
  /// Null unless the warehouse has a `store.url`. Otherwise the segments are there, and not in `store`.
  storage::shared_segments* shared = nullptr;
  /// For rows that queries have moved here.
  os::memory_budget moved;
  /// Lets distributions go on buffering while their last row groups are encoded.
  os::memory_budget encoding;
  /// What the distributions may buffer in all.
  std::atomic<std::uint64_t> write_buffers;
  /// Spawns a loader actor here. What it gives expires when that ends.
  std::function<std::weak_ptr<void>(load_share)> start_loader;
};

}  // namespace sixty
