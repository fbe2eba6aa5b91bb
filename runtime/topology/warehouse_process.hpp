#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "runtime/client/connection.hpp"
#include "runtime/topology/data_folder.hpp"
#include "runtime/topology/supervisor.hpp"
#include "runtime/topology/topology.hpp"

namespace sixty {

struct process_options {
  topology plan;
  /// The node to run. With the placement "threads" it is control, and the process has them all.
  node_id node = control_node;
  /// Inside a command: nothing outside the process can reach it.
  bool is_embedded = false;
  bool any_ports = false;
  /// Called, if the data folder is new, for the password of sa.
  std::function<std::string()> first_password;
  /// Called from any thread when a client asks the warehouse to stop.
  std::function<void()> on_stop;
  /// Null unless this process launches the compute nodes.
  supervisor* children = nullptr;
  /// How a standby waits. It throws to give up.
  std::function<void(clock::duration)> pause = [](clock::duration time) {
    std::this_thread::sleep_for(time);
  };
  /// Called from any thread once this control node has lost its store. It answers no client after that.
  std::function<void()> on_replaced;
};

/// One process of a running warehouse: its actors, and the sockets through which they are reached.
class warehouse_process {
 public:
  /// The caller holds the node's lock on the folder.
  warehouse_process(const data_folder& folder, process_options options);
  ~warehouse_process();

  socket_context& context();
  /// For a client in this process.
  warehouse_route route() const;
  const topology& plan() const;
  /// Empty unless this process serves the console.
  const std::string& console_link() const;
  /// A compute process on this machine has ended.
  void node_died(node_id node);
  /// Waits, for a few seconds at most, until no actor has anything to do.
  void settle() const;

 private:
  class parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace sixty
