// The part of control_actor that gives statements their turns.
#include "actors/control/control.hpp"
#include "actors/lib/schema/classify.hpp"
#include "messages/protocol/cluster.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

/// Long enough for a node's distributions to go to others.
constexpr std::chrono::seconds node_patience(8);
constexpr std::size_t most_queued = 1000;

}  // namespace

void control_actor::on(admit_statement&& request) {
  const job_id id = request.job;
  job_table::running_job& job = jobs_.running().at(id);
  if (request.shape && cluster_.resting == rest_reason::while_idle && job.session != mover_session) {
    waiting_for_wake_[id] = std::move(request);
    return send<cluster_interface>(0, wake_nodes{});
  }
  if (request.shape && is_resting() && !draining_.contains(id)) {
    return abort(id, {errc::paused, "The warehouse is paused. Run `sixty resume`."});
  }
  if (request.shape.value_or(cluster_.shape) != cluster_.shape) {
    return abort(id,
                 {errc::reassigned, "The distributions were reassigned while the statement was planned."});
  }
  if (request.grant && admission_.waiting() >= most_queued) {
    return abort(id,
                 {errc::past_limit,
                  fmt::format("{} requests are queued, which is the limit. Try again later.", most_queued)});
  }
  job.uses_nodes |= request.shape.has_value();
  job.status.segments_read += request.segments_read;
  job.status.segments_skipped += request.segments_skipped;
  if (!request.grant && (!request.shape || cluster_.is_ready)) return admit(request);
  if (request.grant)
    admission_.ask(id, *request.grant, request.needs_engines, clock::now(), request.is_short);
  if (!cluster_.is_ready) give_up_on_nodes_soon(request);
  unadmitted_[id] = std::move(request);
  admit_waiting();
}

void control_actor::give_up_on_nodes_soon(const admit_statement& request) {
  after(node_patience, [this, job = request.job, ticket = request.ticket] {
    if (cluster_.is_ready || !unadmitted_.contains(job) || unadmitted_.at(job).ticket != ticket) return;
    abort(job, {errc::not_ready,
                fmt::format("The warehouse is not ready: {}. See `sixty status`.", cluster_.problem)});
  });
}

void control_actor::abort_waiting_for_old_shape() {
  std::erase_if(unadmitted_, [&](const auto& each) {
    if (!each.second.shape) return false;
    admission_.end(each.first);
    abort(each.first, {errc::reassigned, "The distributions were reassigned while the statement waited."});
    return true;
  });
}

void control_actor::admit_waiting() {
  if (!cluster_.is_ready || unadmitted_.empty()) return;
  const service_level level =
      warehouse_scale::in_force(settings_.latest->server->settings, settings_.configured_nodes).level;
  auto turns = admission_.admit({level.most_queries, settings_.limits.concurrent_queries(),
                                 schema::reservations(*settings_.latest, level)},
                                clock::now());
  for (const auto& [job, request] : unadmitted_) {
    if (!request.grant) turns.push_back(job);
  }
  for (const job_id job : turns) admit(unadmitted_.extract(job).mapped());
}

void control_actor::admit(const admit_statement& request) {
  admitted_[request.job] = request.shape;
  send<session_interface>(
      jobs_.running().at(request.job).session,
      statement_admitted{request.ticket, request.needs_engines ? std::vector<load_door>() : cluster_.doors});
}

void control_actor::on(statement_stalled stalled) {
  admission_.end(stalled.job);
  admit_waiting();
}

}  // namespace sixty
