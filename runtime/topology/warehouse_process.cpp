#include "runtime/topology/warehouse_process.hpp"

#include <unistd.h>

#include <list>

#include "actors/catalog/catalog.hpp"
#include "actors/catalog/history_store.hpp"
#include "actors/common/actor_host.hpp"
#include "actors/common/log.hpp"
#include "actors/control/control.hpp"
#include "actors/distribution/distribution.hpp"
#include "actors/dms/dms.hpp"
#include "actors/engine/engine.hpp"
#include "actors/monitor/monitor.hpp"
#include "runtime/bus/key_checker.hpp"
#include "runtime/bus/links.hpp"
#include "runtime/client/door.hpp"
#include "runtime/client/gateway.hpp"
#include "runtime/console/console.hpp"
#include "runtime/tds/listener.hpp"
#include "runtime/topology/copy_loaders.hpp"

namespace sixty {

/// Also the address book of the process's actors: it alone knows which of them are local.
class warehouse_process::parts : public address_book {
 public:
  parts(const data_folder& folder, process_options given)
      : folder_(folder), options_(std::move(given)), names_(plan().node_names()), loop_(name()) {
    if (is_control()) open_catalog();
    limits_ = plan().effective_limits();
    pools_.emplace(limits_.threads);
    for (node_id id = 0; id <= plan().shape.nodes; ++id) {
      if (process_of(id) == options_.node) {
        nodes_.emplace_back(id, names_[id], plan().shape, limits_, *pools_, folder.store(),
                            folder.fresh_scratch(names_[id]));
      }
    }
    if (!options_.is_embedded) open_network();
    open_door();
    if (is_control()) open_gateway();
    spawn_actors();
    loop_.start();
    if (gateway_) gateway_->start();
    if (console_) console_->start();
    if (tds_) tds_->start();
  }

  ~parts() override {
    console_.reset();
    if (tds_) tds_->stop();
    if (gateway_) gateway_->stop();
    loop_.stop();
    host_.stop();
    if (const auto fault = activity_ ? attempt([&] { activity_->save(); }) : std::nullopt) {
      log(log_level::warning, name(), 0, "History could not be saved: " + fault->message);
    }
  }

  void deliver(envelope mail) override {
    const auto number = static_cast<std::uint32_t>(mail.to.number);
    node_id home = control_node;
    switch (mail.to.kind) {
      case role::client:
        return tds::listener::has_client(mail.to.number) && tds_ ? tds_->deliver(std::move(mail))
                                                                 : gateway_->deliver(std::move(mail));
      case role::loader: return door_->deliver(std::move(mail));
      case role::distribution: home = plan().shape.node_of(number); break;
      case role::dms:
      case role::engine:
      case role::monitor: home = number; break;
      default: break;
    }
    if (process_of(home) == options_.node) {
      host_.deliver(std::move(mail));
    } else {
      links_->send(home, &mail);
    }
  }

 private:
  friend class warehouse_process;

  const topology& plan() const { return options_.plan; }
  bool is_control() const { return options_.node == control_node; }
  bool is_one_process() const { return plan().placement == node_placement::threads; }
  bool is_on_hosts() const { return plan().placement == node_placement::hosts; }
  node_id process_of(node_id node) const { return is_one_process() ? control_node : node; }
  const std::string& name() const { return names_.at(options_.node); }
  std::string local_prefix() const { return options_.is_embedded ? "inproc://" : folder_.socket_prefix(); }
  std::uint16_t own_port(int port) const { return options_.any_ports ? 0 : port; }

  void open_catalog() {
    catalog_ = std::make_unique<catalog_store>(folder_.catalog());
    if (catalog_->is_new()) {
      if (!folder_.store_owner().empty()) {
        fail(errc::bad_data_folder,
             "{} has a store but no catalog. Put catalog.db back, or use another folder.",
             folder_.root().string());
      }
      catalog_->create(plan().shape.distributions, plan().defaults, options_.first_password());
    }
    options_.plan.adopt(catalog_->latest()->distributions, catalog_->latest()->defaults);
    // Rows loaded here would be committed, and then be missing on the hosts that should have them.
    const cluster_shape one_node{1, plan().shape.distributions};
    if (!is_on_hosts() && folder_.is_one_host_of_many() &&
        !folder_.absent_among(one_node.distributions_of(1)).empty()) {
      fail(errc::bad_data_folder,
           "{} belongs to a cluster, whose rows are on other hosts. Start the cluster first.",
           folder_.root().string());
    }
  }

  void open_network() {
    server_keys_ = read_or_make_keys(folder_.root() / (name() + ".key"));
    link_settings settings{.self = options_.node, .names = names_};
    if (is_on_hosts()) {
      if (!is_control() && !fs::exists(folder_.cluster_key())) {
        fail(errc::bad_data_folder,
             "There is no {}. Make it on the control node with `sixty keygen`, and copy it here.",
             folder_.cluster_key().string());
      }
      settings.cluster_keys = read_or_make_keys(folder_.cluster_key());
      settings.endpoints.push_back(tcp_endpoint(plan().control.host, plan().control.port + 1));
      for (const auto& [host, port] : plan().hosts) settings.endpoints.push_back(tcp_endpoint(host, port));
    } else {
      for (const auto& each : names_) {
        settings.endpoints.push_back(fmt::format("{}{}-bus.sock", local_prefix(), each));
      }
    }
    key_checker_ = std::make_unique<key_checker>(context_, loop_, settings.cluster_keys, name());
    if (is_one_process()) return;
    links_ = std::make_unique<links>(
        context_, loop_, std::move(settings), [this](envelope mail) { host_.deliver(std::move(mail)); },
        [this](link_changed link) {
          is_control() ? send<control_interface>(0, link) : send<monitor_interface>(options_.node, link);
        });
  }

  void open_door() {
    std::map<node_id, const load_tickets*> tickets;
    for (const node& each : nodes_) {
      if (each.id != control_node) tickets[each.id] = &each.tickets;
    }
    if (tickets.empty()) return;
    door_ = std::make_unique<door>(context_, loop_, *this, tickets);
    advertised_door_ = {.socket = name() + "-loads.sock", .server_key = server_keys_.public_key};
    door_->listen(local_prefix() + advertised_door_.socket, nullptr);
    if (options_.is_embedded) return;
    const node_id first = tickets.begin()->first;
    const host_port& base = is_on_hosts() ? plan().hosts.at(first - 1) : plan().control;
    advertised_door_.port = door_->listen(
        tcp_endpoint(base.host, own_port(base.port + 1 + static_cast<int>(is_on_hosts() ? 0 : first))),
        &server_keys_);
  }

  void open_gateway() {
    gateway_ = std::make_unique<gateway>(context_, *this, options_.on_stop);
    if (!options_.is_embedded) {
      const std::uint16_t port =
          gateway_->listen(tcp_endpoint(plan().control.host, own_port(plan().control.port)), &server_keys_);
      endpoints_.client = fmt::format("{}:{}", plan().control.host, port);
      log(log_level::info, name(), 0,
          fmt::format("Listening for clients on {}, with the data in {}.", endpoints_.client,
                      folder_.root().string()));
      console_ = std::make_unique<web_console>(
          context_, warehouse_route{local_prefix()},
          console_settings{plan().console.host, own_port(plan().console.port),
                           !plan().origins.contains("console.port"), folder_.console_token()});
      endpoints_.console = console_->link();
      open_tds();
    }
    gateway_->listen(local_prefix() + std::string(client_socket_name), nullptr);
  }

  void open_tds() {
    const fs::path certificate = plan().certificate.empty() ? folder_.root() / "tds.pem" : plan().certificate;
    if (plan().certificate.empty() && !fs::exists(certificate)) tds::tls_identity::generate(certificate);
    tds_ = std::make_unique<tds::listener>(
        tds::listener_settings{plan().tds.host, own_port(plan().tds.port),
                               !plan().origins.contains("tds.port"), certificate,
                               plan().key.empty() ? certificate : plan().key},
        *this);
    endpoints_.tds = fmt::format("{}:{}", plan().tds.host, tds_->port());
    log(log_level::info, name(), 0, fmt::format("Listening for SQL Server's clients on {}.", endpoints_.tds));
  }

  void spawn_actors() {
    for (node& each : nodes_) {
      host_.spawn<dms_actor>(each.id, each.name, each);
      host_.spawn<engine_actor>(each.id, each.name, each);
      for (const distribution_id id : plan().shape.distributions_of(each.id)) {
        host_.spawn<distribution_actor>(id, each.name, each);
      }
    }
    host_.spawn<monitor_actor>(options_.node, name(), host_, describe_process());
    if (!is_control()) return;
    cluster_description cluster{plan().shape, names_, std::vector<std::string>(names_.size()),
                                is_one_process(), plan().summary()};
    for (std::size_t i = 0; i < plan().hosts.size(); ++i) cluster.hosts[i + 1] = plan().hosts[i].host;
    const auto [first_job, end_of_jobs] = catalog_->reserve_jobs();
    control_settings settings{
        std::move(cluster),
        limits_,
        catalog_->latest(),
        first_job,
        end_of_jobs,
        endpoints_,
        server_keys_.public_key,
        &copy_loaders_.emplace(context_, warehouse_route{local_prefix()}, *this, plan().imports),
        &activity_.emplace(std::make_unique<history_store>(folder_.history()), first_job),
        &background_,
        options_.is_embedded};
    host_.spawn<catalog_actor>(0, name(), *catalog_, plan().shape);
    host_.spawn<control_actor>(0, name(), host_, std::move(settings));
  }

  monitored_process describe_process() const {
    monitored_process process{.shape = plan().shape, .node_names = names_};
    std::vector<distribution_id> stored;
    for (node_id id = 0; id <= plan().shape.nodes; ++id) {
      (process_of(id) == options_.node ? process.nodes : process.peers).push_back(id);
      if (id != control_node && process_of(id) == options_.node) {
        std::ranges::copy(plan().shape.distributions_of(id), std::back_inserter(stored));
      }
    }
    process.report = {.node = options_.node,
                      .pid = ::getpid(),
                      .door = advertised_door_,
                      .topology = plan().summary(),
                      .warehouse = folder_.store_owner(),
                      .absent = folder_.absent_among(stored),
                      .unreachable = is_control() ? std::vector<node_id>() : process.peers};
    process.claim_store = [&folder = folder_, stored](const std::string& warehouse) {
      folder.claim_store(warehouse, stored);
    };
    return process;
  }

  void on_bug(const error& bug) {
    log(log_level::error, name(), 0, bug.message);
    send<control_interface>(0, disruption{bug, options_.node});
  }

  const data_folder& folder_;
  process_options options_;
  std::vector<std::string> names_;
  node_limits limits_;
  key_pair server_keys_;
  load_door advertised_door_;
  warehouse_endpoints endpoints_;
  socket_context context_;
  std::unique_ptr<catalog_store> catalog_;
  std::optional<activity_log> activity_;
  std::list<node> nodes_;
  socket_loop loop_;
  std::unique_ptr<key_checker> key_checker_;
  std::unique_ptr<links> links_;
  std::unique_ptr<door> door_;
  std::unique_ptr<gateway> gateway_;
  std::unique_ptr<web_console> console_;
  std::unique_ptr<tds::listener> tds_;
  actor_host host_{*this, [this](const error& bug) { on_bug(bug); }};
  std::optional<copy_loaders> copy_loaders_;
  // Last, so that their tasks have ended before the nodes and the host that they use are destroyed.
  thread_pool background_{2};
  std::optional<worker_pools> pools_;
};

warehouse_process::warehouse_process(const data_folder& folder, process_options options)
    : parts_(std::make_unique<parts>(folder, std::move(options))) {}

warehouse_process::~warehouse_process() = default;

socket_context& warehouse_process::context() { return parts_->context_; }
warehouse_route warehouse_process::route() const { return {parts_->local_prefix()}; }
const topology& warehouse_process::plan() const { return parts_->plan(); }
const std::string& warehouse_process::console_link() const { return parts_->endpoints_.console; }
void warehouse_process::node_died(node_id node) { parts_->links_->drop(node); }

void warehouse_process::settle() const {
  const auto deadline = clock::now() + std::chrono::seconds(5);
  for (std::uint64_t earlier = 0; clock::now() < deadline;
       std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    bool idle = parts_->pools_->disk.idle();
    std::uint64_t processed = 0;
    for (const auto& each : parts_->host_.metrics()) {
      idle &= each.depth == 0;
      processed += each.processed;
    }
    if (std::exchange(earlier, processed) == processed && idle) return;
  }
}

}  // namespace sixty
