#include "runtime/topology/process_layout.hpp"

#include <algorithm>

#include "actors/lib/os/secrets.hpp"

namespace sixty {

process_layout::process_layout(const data_folder& folder, process_options options)
    : folder(folder),
      options(std::move(options)),
      name(node_name(this->options.node)),
      incarnation(load<std::uint64_t>(os::random_token(sizeof(std::uint64_t)).data())),
      store(store_for(folder, plan().store_url)) {}

std::string process_layout::bus_endpoint_of(node_id node) const {
  if (!is_on_hosts()) return fmt::format("{}{}-bus.sock", local_prefix(), node_name(node));
  if (node == control_node) return tcp_endpoint(plan().control.host, plan().control.port + 1);
  const host_port& host = plan().hosts.at(node - 1);
  return tcp_endpoint(host.host, host.port);
}

node_limits process_layout::limits_among(std::uint32_t nodes) const {
  topology scaled = plan();
  scaled.shape.nodes = std::max(nodes, scaled.shape.nodes);
  return scaled.effective_limits();
}

}  // namespace sixty
