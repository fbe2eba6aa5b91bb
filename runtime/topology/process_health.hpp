#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/monitor/monitor.hpp"
#include "runtime/topology/local_nodes.hpp"
#include "runtime/topology/node_sockets.hpp"

namespace sixty {

/// Answers the monitor's questions about this process and its store.
class process_health : public monitored_process {
 public:
  process_health(const process_layout& layout, const local_nodes& nodes, node_sockets& sockets)
      : layout_(layout), nodes_(nodes), sockets_(sockets) {}

  std::vector<node_id> nodes() const override { return nodes_.ids(); }
  void link_to(const std::vector<node_id>& peers) override { sockets_.link_to(peers); }
  node_report describe(const rejoin& request) override;
  void touch_store() override;
  std::optional<std::string> stuck_call(clock::duration patience) const override;

 private:
  const process_layout& layout_;
  const local_nodes& nodes_;
  node_sockets& sockets_;
};

}  // namespace sixty
