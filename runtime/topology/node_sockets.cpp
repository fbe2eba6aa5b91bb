#include "runtime/topology/node_sockets.hpp"

#include <algorithm>

#include "actors/lib/os/log.hpp"
#include "messages/protocol/cluster.hpp"
#include "messages/protocol/monitor.hpp"

namespace sixty {

node_sockets::node_sockets(const process_layout& layout, socket_context& context, address_book& book,
                           actor_host& host)
    : layout_(layout), loop_(layout.name) {
  if (!layout.options.is_embedded) open_bus(context, book, host);
  if (!layout.is_control() || layout.is_one_process()) open_door(context, book);
}

void node_sockets::start() {
  loop_.start();
  if (follows_leader()) looking_.emplace(std::chrono::milliseconds(500), [this] { look_for_leader(); });
}

void node_sockets::stop() {
  looking_.reset();
  loop_.stop();
}

void node_sockets::look_for_leader() {
  std::optional<leader_note> leader;
  if (const auto fault = attempt([&] { leader = leader_note::read(*layout_.store); }))
    os::log(os::log_level::warning, layout_.name, 0, fault->message);
  // A command that runs the warehouse by itself has no use for this node.
  if (!leader || leader->term <= followed_term_ || !leader->bus_endpoint.starts_with("tcp:")) return;
  followed_term_ = leader->term;
  links_->follow(leader->bus_endpoint, leader->incarnation);
}

void node_sockets::open_bus(socket_context& context, address_book& book, actor_host& host) {
  const data_folder& folder = layout_.folder;
  server_keys_ = read_or_make_keys(folder.root() / (layout_.name + ".key"));
  link_settings settings{layout_.options.node, layout_.incarnation,
                         [this](node_id id) { return layout_.bus_endpoint_of(id); }};
  if (supervisor* children = layout_.options.children) {
    settings.on_silence = [children](node_id id) { children->kill(id); };
  }
  if (layout_.is_on_hosts()) {
    if (!layout_.is_control() && !fs::exists(folder.cluster_key())) {
      fail(errc::bad_data_folder,
           "There is no {}. Make it on the control node with `sixty keygen`, and copy it here.",
           folder.cluster_key().string());
    }
    settings.cluster_keys = read_or_make_keys(folder.cluster_key());
  }
  settings.is_told_its_control = follows_leader();
  key_checker_ = std::make_unique<key_checker>(context, loop_, settings.cluster_keys, layout_.name);
  if (layout_.is_one_process()) return;
  links_ = std::make_unique<links>(
      context, loop_, std::move(settings), [&host](envelope mail) { host.deliver(std::move(mail)); },
      [this, &book](link_changed link) {
        if (layout_.is_control()) {
          book.send<cluster_interface>(0, link);
        } else {
          book.send<monitor_interface>(layout_.options.node, link);
        }
      });
}

void node_sockets::open_door(socket_context& context, address_book& book) {
  door_ = std::make_unique<door>(context, loop_, book);
  advertised_door_ = {.socket = layout_.name + "-loads.sock", .server_key = server_keys_.public_key};
  door_->listen(layout_.local_prefix() + advertised_door_.socket, nullptr);
  if (layout_.options.is_embedded) return;
  const node_id first = std::max<node_id>(layout_.options.node, 1);
  const host_port& base = layout_.is_on_hosts() ? layout_.plan().hosts.at(first - 1) : layout_.plan().control;
  const int port = base.port + 1 + static_cast<int>(layout_.is_on_hosts() ? 0 : first);
  advertised_door_.port = door_->listen(tcp_endpoint(base.host, layout_.own_port(port)), &server_keys_);
}

}  // namespace sixty
