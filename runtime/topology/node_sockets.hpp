#pragma once

#include <memory>
#include <vector>

#include "actors/host/actor_host.hpp"
#include "actors/host/address_book.hpp"
#include "actors/lib/os/repeating_task.hpp"
#include "runtime/bus/key_checker.hpp"
#include "runtime/bus/links.hpp"
#include "runtime/client/door.hpp"
#include "runtime/topology/leader_note.hpp"
#include "runtime/topology/process_layout.hpp"

namespace sixty {

/// The sockets through which other nodes and loaders reach this process, and the thread that serves them.
class node_sockets {
 public:
  /// Takes its ports at once, and answers from `start` on. Mail from other processes goes to `host`.
  node_sockets(const process_layout& layout, socket_context& context, address_book& book, actor_host& host);

  void start();
  void stop();

  // These are only for a warehouse of several processes.
  void link_to(const std::vector<node_id>& peers) { links_->keep(peers); }
  void drop_link(node_id dead) { links_->drop(dead); }
  void send_to(node_id node, const envelope& mail) { links_->send(node, &mail); }

  void send_to_door(envelope mail) { door_->deliver(std::move(mail)); }
  /// Empty inside a command.
  const key_pair& server_keys() const { return server_keys_; }
  const load_door& advertised_door() const { return advertised_door_; }

 private:
  void open_bus(socket_context& context, address_book& book, actor_host& host);
  void open_door(socket_context& context, address_book& book);
  bool follows_leader() const { return layout_.store && layout_.is_on_hosts() && !layout_.is_control(); }
  void look_for_leader();

  const process_layout& layout_;
  key_pair server_keys_;
  load_door advertised_door_;
  socket_loop loop_;
  std::unique_ptr<key_checker> key_checker_;
  std::unique_ptr<links> links_;
  std::unique_ptr<door> door_;
  std::uint64_t followed_term_ = 0;
  std::optional<os::repeating_task> looking_;
};

}  // namespace sixty
