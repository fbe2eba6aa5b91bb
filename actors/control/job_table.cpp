#include "actors/control/job_table.hpp"

#include <algorithm>

namespace sixty {
namespace {

constexpr std::size_t history_size = 1000;

job_status timed(const job_table::running_job& job) {
  job_status status = job.status;
  status.elapsed_ms = (clock::now() - job.started) / std::chrono::milliseconds(1);
  return status;
}

}  // namespace

void job_table::add(job_id id, open_job opened) {
  running_[id] = {.session = opened.session,
                  .status = {.id = id,
                             .state = "running",
                             .login = std::move(opened.login),
                             .command = std::move(opened.command),
                             .login_id = opened.login_id},
                  .is_listed = opened.is_listed};
}

job_table::running_job job_table::end(job_id id, std::optional<error> fault) {
  running_job job = std::move(running_.at(id));
  running_.erase(id);
  job.status = timed(job);
  job.status.state = !fault ? "succeeded" : fault->number == errc::cancelled ? "cancelled" : "failed";
  job.status.error = std::move(fault);
  if (job.is_listed) ended_.push_back(job.status);
  if (ended_.size() > history_size) ended_.pop_front();
  return job;
}

std::optional<job_status> job_table::find_ended(job_id id) const {
  const auto found = std::ranges::find(ended_, id, &job_status::id);
  return found == ended_.end() ? std::nullopt : std::optional(*found);
}

std::vector<job_status> job_table::all() const {
  std::vector<job_status> jobs(ended_.begin(), ended_.end());
  for (const auto& [id, job] : running_) {
    if (job.is_listed) jobs.push_back(timed(job));
  }
  std::ranges::sort(jobs, {}, &job_status::id);
  return jobs;
}

}  // namespace sixty
