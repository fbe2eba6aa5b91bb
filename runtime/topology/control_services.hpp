#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/catalog/catalog_store.hpp"
#include "actors/host/session_settings.hpp"
#include "runtime/topology/local_nodes.hpp"
#include "runtime/topology/node_sockets.hpp"

namespace sixty {

/// Spawns the actors that only the control node has, and owns what they and their sessions use.
class control_services : public warehouse_host {
 public:
  control_services(const process_layout& layout, actor_host& host, local_nodes& nodes, node_sockets& sockets)
      : layout_(layout),
        host_(host),
        nodes_(nodes),
        sockets_(sockets),
        background_(nodes.pool(), most_background_tasks, os::pace::prompt) {}

  void spawn_actors(catalog_store& catalog, const warehouse_endpoints& endpoints);
  /// Waits for background tasks. The actors have to have stopped.
  void end_work() { background_.close(); }

  void spawn_session(std::uint64_t number, session_settings settings) override;
  void keep_nodes(const std::vector<node_id>& wanted) override;
  std::uint64_t memory_among(std::size_t nodes) const override { return layout_.limits_among(nodes).memory; }
  const storage::import_rules& imports() const override { return layout_.plan().imports; }
  std::string service_key() override;
  std::shared_ptr<backup_writer> open_backup(backup_request wanted) override;
  std::vector<restore_point> restore_points() const override;
  std::vector<std::string> check_catalog() override;
  void note_ready() override;
  void stop() override;

 private:
  /// Sessions parse and prepare in the background, and one slow statement must not keep another waiting.
  static constexpr std::size_t most_background_tasks = 64;

  const process_layout& layout_;
  actor_host& host_;
  local_nodes& nodes_;
  node_sockets& sockets_;
  const storage::store_keeper* keeper_ = nullptr;
  std::mutex key_mutex_;
  os::lane background_;
};

}  // namespace sixty
