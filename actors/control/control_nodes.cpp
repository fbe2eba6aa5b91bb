// The part of control_actor that follows the cluster actor, and tells it what the jobs still need. The
// invariants are in messages/protocol/cluster.hpp.
#include <algorithm>
#include <utility>

#include "actors/control/control.hpp"
#include "messages/protocol/cluster.hpp"
#include "messages/protocol/history.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

void control_actor::on(cluster_state&& next) {
  const cluster_state before = std::exchange(cluster_, std::move(next));
  send<history_interface>(0, nodes_described{cluster_.status.nodes});
  send<mover_interface>(0, nodes_changed{cluster_.shape, cluster_.is_ready, is_resting(), current_horizon()});
  if (cluster_.assignment != before.assignment) {
    abort_waiting_for_old_shape();
    earlier_shapes_ = find_earlier_shapes();
    send<cluster_interface>(0, shapes_in_use{cluster_.assignment, earlier_shapes_});
  }
  if (!is_resting()) {
    draining_.clear();
    if (before.resting != rest_reason::none) last_busy_ = clock::now();
  } else if (cluster_.pause != before.pause) {
    start_draining();
  }
  if (before.is_ready && !cluster_.is_ready) {
    for (const auto& [job, request] : unadmitted_) give_up_on_nodes_soon(request);
  }
  if (cluster_.resting != rest_reason::while_idle) {
    for (auto& [job, request] : std::exchange(waiting_for_wake_, {})) on(std::move(request));
  }
  admit_waiting();
}

std::vector<cluster_shape> control_actor::find_earlier_shapes() const {
  std::vector<cluster_shape> shapes;
  for (const auto& [job, shape] : admitted_) {
    if (shape && *shape != cluster_.shape && std::ranges::count(shapes, *shape) == 0)
      shapes.push_back(*shape);
  }
  return shapes;
}

void control_actor::release_earlier_shapes() {
  if (earlier_shapes_.empty()) return;
  auto still_used = find_earlier_shapes();
  if (still_used == earlier_shapes_) return;
  earlier_shapes_ = std::move(still_used);
  send<cluster_interface>(0, shapes_in_use{cluster_.assignment, earlier_shapes_});
}

void control_actor::start_draining() {
  draining_.clear();
  for (const auto& [id, job] : jobs_.running()) {
    if (job.uses_nodes || waiting_for_locks_.contains(job.session)) draining_.insert(id);
  }
  if (draining_.empty()) send<cluster_interface>(0, jobs_drained{cluster_.pause});
}

void control_actor::stop_draining(job_id job) {
  if (draining_.erase(job) > 0 && draining_.empty()) send<cluster_interface>(0, jobs_drained{cluster_.pause});
}

void control_actor::on(const await_cluster& request) {
  awaiting_cluster_[request.job] = request.ticket;
  send<cluster_interface>(0, request);
  if (request.wanted != await_cluster::wish::is_paused) return;
  // A pause does not wait for the job that asked for it.
  jobs_.running().at(request.job).uses_nodes = false;
  stop_draining(request.job);
}

void control_actor::on(cluster_answer&& answer) {
  const auto waiting = awaiting_cluster_.find(answer.job);
  if (waiting == awaiting_cluster_.end() || waiting->second != answer.ticket) return;
  if (answer.fault) return abort(answer.job, std::move(*answer.fault));
  send<session_interface>(jobs_.running().at(answer.job).session, statement_admitted{answer.ticket});
}

void control_actor::on(ask_if_idle question) {
  if (is_resting() || !awaiting_cluster_.empty() || clock::now() - last_busy_ < question.for_at_least) return;
  if (std::ranges::any_of(jobs_.running(), [](const auto& each) { return each.second.uses_nodes; })) return;
  send<cluster_interface>(0, nodes_idle{});
}

void control_actor::on(const abort_statements& order) {
  for (const auto& [job, shape] : admitted_) {
    if (order.node == control_node || (shape && shape->has(order.node) && shape->has(order.peer))) {
      abort(job, order.cause);
    }
  }
}

void control_actor::on(pass_on_rejoin&& order) {
  send<monitor_interface>(order.process, std::move(order.request));
}

}  // namespace sixty
