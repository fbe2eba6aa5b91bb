#include "actors/control/control.hpp"

#include "actors/lib/os/log.hpp"
#include "messages/protocol/catalog.hpp"
#include "messages/protocol/client.hpp"
#include "messages/protocol/cluster.hpp"
#include "messages/protocol/history.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

constexpr job_id spare_job_ids = 10'000;

void note(os::log_level level, job_id job, std::string_view text) { os::log(level, "control", job, text); }

}  // namespace

control_actor::control_actor(actor_context context, control_settings settings, os::thread_pool& pool)
    : actor_of(std::move(context)),
      settings_(std::move(settings)),
      next_job_(settings_.first_job),
      password_checks_(pool, 1, os::pace::prompt) {}

void control_actor::start() { settings_.host->spawn_session(mover_session, settings_for_session()); }

void control_actor::on(open_job&& request) {
  unopened_.push_back(std::move(request));
  open_waiting_jobs();
}

void control_actor::open_waiting_jobs() {
  for (; !unopened_.empty() && next_job_ < settings_.end_of_jobs; unopened_.pop_front()) {
    const job_id job = next_job_++;
    jobs_.add(job, unopened_.front());
    send<session_interface>(unopened_.front().session, job_opened{job});
  }
  reserve_jobs_if_due();
}

void control_actor::on(number_request&& request) {
  request.ended.id = next_job_++;
  activity_news news;
  news.requests.push_back(std::make_shared<const request_record>(std::move(request.ended)));
  send<history_interface>(0, std::move(news));
}

void control_actor::reserve_jobs_if_due() {
  if (next_job_ + spare_job_ids > settings_.end_of_jobs && !std::exchange(is_reserving_, true)) {
    send<catalog_interface>(0, reserve_jobs{});
  }
}

void control_actor::on(jobs_reserved reserved) {
  settings_.end_of_jobs = std::max(settings_.end_of_jobs, reserved.end);
  // If the catalog could not write, it is asked again, but not at once.
  after(std::chrono::seconds(reserved.end == 0 ? 1 : 0), [this] {
    is_reserving_ = false;
    open_waiting_jobs();
  });
}

void control_actor::on(statement_ended ended) {
  const std::uint64_t session = jobs_.running().at(ended.job).session;
  unadmitted_.erase(ended.job);
  waiting_for_wake_.erase(ended.job);
  if (awaiting_cluster_.erase(ended.job) > 0) send<cluster_interface>(0, stop_awaiting{ended.job});
  admitted_.erase(ended.job);
  on(statement_stalled{ended.job});
  release_earlier_shapes();
  waiting_for_locks_.erase(session);
  locks_.withdraw(session);
  if (!ended.keeps_locks) locks_.release(session);
  grant_locks();
  stop_reading(ended.job);
  reserve_jobs_if_due();
}

void control_actor::on(session_ended ended) {
  locks_.release(ended.session);
  grant_locks();
  send<mover_interface>(0, session_released{ended.session, current_horizon()});
}

void control_actor::on(job_ended&& ended) {
  const std::uint64_t session = jobs_.running().at(ended.job).session;
  stop_draining(ended.job);
  if (session == mover_session) {
    jobs_.running().erase(ended.job);
  } else {
    record_end(ended.job, ended.fault);
  }
  send<mover_interface>(0, job_released{session, std::move(ended), current_horizon()});
}

void control_actor::record_end(job_id id, std::optional<error> fault) {
  const auto job = jobs_.end(id, std::move(fault));
  if (job.uses_nodes) last_busy_ = clock::now();
  if (!job.is_listed) return;
  // Neither the text nor the message is logged, since either can hold a user's data.
  note(os::log_level::info, id,
       fmt::format(
           "Job {}{} after {} ms.", job.status.state,
           job.status.error ? fmt::format(" with error {}", static_cast<int>(job.status.error->number)) : "",
           job.status.elapsed_ms));
  for (const std::uint64_t client : job.waiting) send<client_interface>(client, job.status);
}

horizon control_actor::current_horizon() {
  horizon now{.oldest_commit = settings_.latest->commit, .next_job = next_job_};
  for (const auto& [job, commit] : readers_) now.oldest_commit = std::min(now.oldest_commit, commit);
  now.first_live_job = jobs_.running().empty() ? now.next_job : jobs_.running().begin()->first;
  return now;
}

void control_actor::stop_reading(job_id job) {
  readers_.erase(job);
  const horizon now = current_horizon();
  if (now.oldest_commit == oldest_commit_told_) return;
  oldest_commit_told_ = now.oldest_commit;
  send<mover_interface>(0, now);
}

void control_actor::on(new_snapshot&& news) {
  const snapshot_ptr before = std::exchange(settings_.latest, news.latest);
  if (before->server != settings_.latest->server) end_barred_sessions();
  send<history_interface>(0, news);
  send<cluster_interface>(0, new_snapshot{news.latest});
  send<mover_interface>(0, std::move(news));
}

void control_actor::abort(job_id job, error cause) {
  send<session_interface>(jobs_.running().at(job).session, abort_job{job, std::move(cause)});
}

}  // namespace sixty
