#include "runtime/topology/local_nodes.hpp"

#include "actors/distribution/distribution.hpp"
#include "actors/dms/dms.hpp"
#include "actors/engine/engine.hpp"
#include "actors/loader/share_loader.hpp"

namespace sixty {

local_nodes::local_nodes(const process_layout& layout, actor_host& host, node_limits limits)
    : layout_(layout), host_(host), limits_(limits), pools_(limits.threads) {
  if (!layout.store) return;
  const std::uint64_t processes_here =
      layout.is_one_process() || layout.is_on_hosts() ? 1 : layout.plan().shape.nodes;
  shared_.emplace(layout.store, layout.folder.root() / "cache" / layout.name,
                  limits.cache.value_or(fs::space(layout.folder.root()).capacity / 4 / processes_here));
}

void local_nodes::add(node_id id, std::uint64_t memory) {
  node_limits limits = limits_;
  limits.memory = memory;
  std::unique_lock lock(mutex_);
  node& added = nodes_
                    .try_emplace(id, id, layout_.plan().shape.distributions, limits, pools_,
                                 layout_.folder.store(), layout_.folder.fresh_scratch(node_name(id)))
                    .first->second;
  lock.unlock();
  if (shared_) added.shared = &*shared_;
  added.start_loader = [this, &added](const load_share& share) {
    const auto alive = std::make_shared<bool>();
    host_.spawn<share_loader>(loader_address(added.id, share.flow), added.name, share, added, alive);
    return alive;
  };
  host_.spawn<dms_actor>(id, added.name, added);
  host_.spawn<engine_actor>(id, added.name, added);
  for (const distribution_id each :
       id == control_node ? std::vector{control_distribution} : first_nodes(added.distributions)) {
    host_.spawn<distribution_actor>(distribution_address(id, each), added.name, added);
  }
}

std::vector<node_id> local_nodes::ids() const {
  const std::scoped_lock lock(mutex_);
  std::vector<node_id> all;
  all.reserve(nodes_.size());
  for (const auto& [id, each] : nodes_) all.push_back(id);
  return all;
}

bool local_nodes::has(node_id id) const {
  const std::scoped_lock lock(mutex_);
  return nodes_.contains(id);
}

}  // namespace sixty
