// A reassignment only changes the shape that new statements get. Those that run keep theirs, and its nodes
// stay until they end.
#include "actors/cluster/cluster.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "actors/cluster/assign_distributions.hpp"
#include "actors/lib/os/log.hpp"
#include "messages/base/words.hpp"
#include "messages/protocol/engine.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;

void note(os::log_level level, std::string_view text) { os::log(level, "control", 0, text); }

}  // namespace

cluster_actor::cluster_actor(actor_context context, cluster_description description, snapshot_ptr latest,
                             job_id first_job, warehouse_host& host, os::thread_pool& pool)
    : actor_of(std::move(context)),
      description_(std::move(description)),
      latest_(std::move(latest)),
      host_(host),
      shape_(first_shape()),
      roster_(description_, shape_, first_job << 20),
      host_calls_(pool, 1, os::pace::prompt) {
  // Here and not in `start`, which a client might overtake.
  send<control_interface>(0, state());
}

void cluster_actor::start() {
  ask_to_rejoin(control_node);
  look_for_idleness();
}

warehouse_scale cluster_actor::scale() const {
  return warehouse_scale::in_force(latest_->server->settings, description_.configured_nodes);
}

cluster_shape cluster_actor::first_shape() const {
  // Whether hosts share a store is known only once they have joined.
  if (is_on_hosts()) {
    return {scale().nodes, latest_->distributions};
  }
  return assign_distributions(candidates(), distribution_sizes(*latest_));
}

std::vector<node_id> cluster_actor::candidates() const {
  return first_nodes(is_on_hosts() ? description_.hosts.size() : scale().nodes);
}

void cluster_actor::on(new_snapshot&& news) {
  const snapshot_ptr before = std::exchange(latest_, std::move(news.latest));
  if (before->server->settings == latest_->server->settings) return;
  wants_balance_ = true;
  reconcile();
}

void cluster_actor::on(shapes_in_use&& used) {
  if (used.assignment != assignment_) return;
  assignment_seen_ = used.assignment;
  earlier_shapes_ = std::move(used.shapes);
  reconcile();
}

void cluster_actor::reconcile() {
  keep_wanted_nodes();
  if (!is_resting()) reassign_if_due();
  keep_wanted_nodes();
  const bool was_ready = is_ready_;
  is_ready_ = std::ranges::includes(hosted_nodes_, shape_.members()) && !roster_.problem(shape_);
  send<control_interface>(0, state());
  if (is_ready_ && !was_ready) {
    note(os::log_level::info, "Ready.");
    host_.note_ready();
  }
  answer_waiters();
}

void cluster_actor::keep_wanted_nodes() {
  std::set<node_id> wanted;
  const auto want = [&](const std::vector<node_id>& nodes) { wanted.insert(nodes.begin(), nodes.end()); };
  if (!is_drained() || is_on_hosts()) {
    want(candidates());
    want(shape_.members());
  }
  for (const cluster_shape& shape : earlier_shapes_) want(shape.members());
  if (std::ranges::equal(wanted, wanted_nodes_)) return;
  for (const node_id node : wanted_nodes_) {
    if (wanted.contains(node)) continue;
    roster_.forget(node);
    // Such a node stays, and the others get its memory.
    if (description_.placement == node_placement::threads) send<engine_interface>(node, empty_cache());
  }
  wanted_nodes_.assign(wanted.begin(), wanted.end());
  std::erase_if(hosted_nodes_, [&](node_id node) { return !wanted.contains(node); });
  tell_peers();
  ++host_requests_;
  offload(
      host_calls_, [&host = host_, nodes = wanted_nodes_] { host.keep_nodes(nodes); },
      [this](const std::optional<error>& fault) {
        if (fault) note(os::log_level::error, fault->message);
        if (--host_requests_ == 0 && !fault) hosted_nodes_ = wanted_nodes_;
        share_memory();
        reconcile();
      });
}

void cluster_actor::share_memory() {
  if (is_on_hosts()) return;
  const set_memory share{host_.memory_among(wanted_nodes_.size())};
  send<engine_interface>(control_node, share);
  for (const node_id node : hosted_nodes_) send<engine_interface>(node, share);
}

void cluster_actor::tell_peers() {
  if (description_.placement == node_placement::threads) return;
  send<monitor_interface>(control_node, set_peers{wanted_nodes_});
  for (const node_id node : wanted_nodes_) send<monitor_interface>(node, set_peers{wanted_nodes_});
}

void cluster_actor::reassign_if_due() {
  auto present = candidates();
  std::erase_if(present, [&](node_id node) { return std::ranges::count(hosted_nodes_, node) == 0; });
  const auto usable = roster_.usable(present, scale().nodes);
  const bool is_whole = usable.size() == scale().nodes;
  // A process on this machine is started again sooner than its work could be warm elsewhere.
  const auto patience = !has_been_whole_ ? 6s : is_on_hosts() ? 1s : 3s;
  has_been_whole_ |= is_whole;
  if (is_whole) short_since_.reset();
  if (!is_whole && !short_since_) {
    short_since_ = clock::now();
    after(patience, [this] { reconcile(); });
  }
  if (usable.empty() || (!is_whole && clock::now() - *short_since_ < patience)) return;
  if ((usable == shape_.members() && !wants_balance_) || roster_.sharing_problem(usable)) return;
  wants_balance_ = false;
  const cluster_shape next = assign_distributions(usable, distribution_sizes(*latest_),
                                                  description_.has_shared_store ? &shape_ : nullptr);
  if (next == shape_) return;
  earlier_shapes_.push_back(shape_);
  shape_ = next;
  ++assignment_;
  note(os::log_level::info, fmt::format("The distributions are now on {}.", counted(next.nodes, "node")));
}

}  // namespace sixty
