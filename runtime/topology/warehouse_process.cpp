#include "runtime/topology/warehouse_process.hpp"

#include <thread>
#include <utility>

#include "actors/lib/os/log.hpp"
#include "messages/protocol/loader.hpp"
#include "runtime/topology/client_listeners.hpp"
#include "runtime/topology/control_services.hpp"
#include "runtime/topology/heap_trimmer.hpp"
#include "runtime/topology/leadership.hpp"
#include "runtime/topology/open_catalog.hpp"
#include "runtime/topology/process_health.hpp"
#include "runtime/topology/service_manager.hpp"

namespace sixty {

/// Starts and stops the process's parts, in order. It is also the address book of the process's actors, since
/// it alone knows which part leads to each.
class warehouse_process::parts : public address_book {
 public:
  parts(const data_folder& folder, process_options options) : layout_(folder, std::move(options)) {}
  /// Also for a process whose `start` has failed part of the way.
  ~parts() override;

  void start();
  void deliver(envelope mail) override;

 private:
  friend class warehouse_process;

  void spawn_actors();
  void on_bug(const error& bug);

  process_layout layout_;
  heap_trimmer trimmer_;
  socket_context context_;
  std::unique_ptr<actor_host> host_;
  std::unique_ptr<local_nodes> nodes_;
  std::unique_ptr<node_sockets> sockets_;
  std::unique_ptr<process_health> health_;
  // Only the control node has these.
  std::unique_ptr<leadership> leadership_;
  std::unique_ptr<catalog_store> catalog_;
  std::unique_ptr<client_listeners> clients_;
  std::unique_ptr<control_services> control_;
};

void warehouse_process::parts::start() {
  std::uint32_t node_count = 1;
  if (layout_.store && (layout_.is_control() || layout_.is_on_hosts()))
    share_keys(layout_.folder, *layout_.store, layout_.is_control());
  if (layout_.is_control()) {
    if (layout_.store) leadership_ = std::make_unique<leadership>(layout_);
    catalog_ = open_catalog(layout_, leadership_ ? &leadership_->log() : nullptr);
    node_count = nodes_at_start(layout_, *catalog_->latest());
  }
  host_ = std::make_unique<actor_host>(*this, [this](const error& bug) { on_bug(bug); });
  nodes_ = std::make_unique<local_nodes>(layout_, *host_, layout_.limits_among(node_count));
  sockets_ = std::make_unique<node_sockets>(layout_, context_, *this, *host_);
  if (layout_.is_control()) {
    clients_ = std::make_unique<client_listeners>(layout_, context_, *this, sockets_->server_keys(), [this] {
      return leadership_ ? leadership_->standby() : "";
    });
  }
  // The actors come before any socket is read, since mail for one that is not there is dropped.
  spawn_actors();
  sockets_->start();
  if (clients_) clients_->start();
  // Nodes that are started one by one, in any order, cannot wait for each other.
  if (!layout_.is_one_process() && layout_.options.children == nullptr) tell_service_manager_ready();
}

void warehouse_process::parts::spawn_actors() {
  const process_options& options = layout_.options;
  nodes_->add(options.node, nodes_->limits().memory);
  health_ = std::make_unique<process_health>(layout_, *nodes_, *sockets_);
  host_->spawn<monitor_actor>(options.node, layout_.name, *host_, *health_, options.plan.shape.distributions,
                              options.is_embedded ? std::chrono::seconds(0) : options.plan.disk_timeout,
                              nodes_->pool());
  if (!layout_.is_control()) return;
  control_ = std::make_unique<control_services>(layout_, *host_, *nodes_, *sockets_);
  control_->spawn_actors(*catalog_, clients_->endpoints());
}

warehouse_process::parts::~parts() {
  // Nothing more comes in, from clients or from other nodes.
  if (leadership_) leadership_->end_answers();
  if (clients_) clients_->stop();
  if (sockets_) sockets_->stop();
  // The actors end, so no more work is started. The history actor saves what is left as it ends.
  if (host_) host_->stop();
  // The work that they had started ends. Until it has, it may use any part and send mail.
  if (nodes_) nodes_->end_work();
  if (control_) control_->end_work();
  // CAF cannot end while a thread lives that has spawned an actor.
  if (nodes_) nodes_->pool().end_threads();
  // No thread is left. The host goes first, since mail that it never delivered may refer to a node.
  host_.reset();
  control_.reset();
  health_.reset();
  clients_.reset();
  sockets_.reset();
  nodes_.reset();
  catalog_.reset();
  leadership_.reset();
}

void warehouse_process::parts::deliver(envelope mail) {
  node_id home = control_node;
  switch (mail.to.kind) {
    case role::client:
      if (!leadership_) return clients_->deliver(std::move(mail));
      return leadership_->when_confirmed([this, held = std::make_shared<envelope>(std::move(mail))] {
        clients_->deliver(std::move(*held));
      });
    case role::door: return sockets_->send_to_door(std::move(mail));
    case role::loader:
      if (!node_of_loader(mail.to.number)) return sockets_->send_to_door(std::move(mail));
      home = *node_of_loader(mail.to.number);
      break;
    case role::distribution: home = mail.to.number >> 32; break;
    case role::dms:
    case role::engine:
    case role::monitor: home = mail.to.number; break;
    default: break;
  }
  if (layout_.runs(home)) {
    host_->deliver(std::move(mail));
  } else {
    sockets_->send_to(home, mail);
  }
}

void warehouse_process::parts::on_bug(const error& bug) {
  os::log(os::log_level::error, layout_.name, 0, bug.message);
  send<cluster_interface>(0, disruption{bug, layout_.options.node});
}

warehouse_process::warehouse_process(const data_folder& folder, process_options options)
    : parts_(std::make_unique<parts>(folder, std::move(options))) {
  parts_->start();
}

warehouse_process::~warehouse_process() = default;

socket_context& warehouse_process::context() { return parts_->context_; }
warehouse_route warehouse_process::route() const { return {parts_->layout_.local_prefix()}; }
const topology& warehouse_process::plan() const { return parts_->layout_.plan(); }
void warehouse_process::node_died(node_id node) { parts_->sockets_->drop_link(node); }

const std::string& warehouse_process::console_link() const {
  static const std::string none;
  return parts_->clients_ ? parts_->clients_->endpoints().console : none;
}

void warehouse_process::settle() const {
  const auto deadline = clock::now() + std::chrono::seconds(5);
  for (std::uint64_t earlier = 0; clock::now() < deadline;
       std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    bool idle = parts_->nodes_->is_disk_idle();
    std::uint64_t processed = 0;
    for (const auto& each : parts_->host_->metrics()) {
      idle &= each.depth == 0;
      processed += each.processed;
    }
    if (std::exchange(earlier, processed) == processed && idle) return;
  }
}

}  // namespace sixty
