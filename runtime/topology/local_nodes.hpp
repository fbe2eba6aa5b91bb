#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "actors/host/actor_host.hpp"
#include "actors/host/node.hpp"
#include "actors/lib/store/shared_segments.hpp"
#include "runtime/topology/process_layout.hpp"

namespace sixty {

/// The nodes that run in this process, and the process's thread pool. Any thread may call it.
class local_nodes {
 public:
  local_nodes(const process_layout& layout, actor_host& host, node_limits limits);

  /// Makes the node, and spawns its DMS, engine and distributions.
  void add(node_id id, std::uint64_t memory);
  std::vector<node_id> ids() const;
  bool has(node_id id) const;
  const node_limits& limits() const { return limits_; }
  os::thread_pool& pool() { return pools_.compute; }
  bool is_disk_idle() const { return pools_.disk.idle(); }
  /// Waits for the nodes' tasks that are running, and drops the others. The actors have to have stopped.
  void end_work() { pools_.close(); }

 private:
  const process_layout& layout_;
  actor_host& host_;
  node_limits limits_;
  std::optional<storage::shared_segments> shared_;
  mutable std::mutex mutex_;
  std::map<node_id, node> nodes_;
  worker_pools pools_;
};

}  // namespace sixty
