#pragma once

#include <cstdint>
#include <string>

#include "runtime/topology/warehouse_process.hpp"
#include "runtime/topology/warehouse_store.hpp"

namespace sixty {

/// Where one process stands in its topology: which node it is, and where its sockets go.
struct process_layout {
  process_layout(const data_folder& folder, process_options options);

  const topology& plan() const { return options.plan; }
  bool is_control() const { return options.node == control_node; }
  bool is_one_process() const { return plan().placement == node_placement::threads; }
  bool is_on_hosts() const { return plan().placement == node_placement::hosts; }
  bool runs(node_id node) const { return is_one_process() || node == options.node; }

  std::string local_prefix() const { return options.is_embedded ? "inproc://" : folder.socket_prefix(); }
  std::uint16_t own_port(int port) const { return options.any_ports ? 0 : port; }
  std::string bus_endpoint_of(node_id node) const;
  /// Each node's share of the machine, when the warehouse has that many.
  node_limits limits_among(std::uint32_t nodes) const;

  const data_folder& folder;
  process_options options;
  std::string name;
  /// Differs for each run of the process.
  std::uint64_t incarnation;
  /// Null if the warehouse is kept in the data folder.
  store_handle store;
};

}  // namespace sixty
