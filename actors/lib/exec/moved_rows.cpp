#include "actors/lib/exec/moved_rows.hpp"

#include <algorithm>

namespace sixty::exec {
namespace {

constexpr std::size_t failures_remembered = 256;

}  // namespace

batch moved_set::read(std::size_t index) const {
  const auto& stored = batches_.at(index).rows;
  const auto* kept = std::get_if<batch>(&stored);
  return kept != nullptr ? *kept : file_.read(std::get<storage::spill_file::spilled_batch>(stored));
}

std::shared_ptr<moved_set> moved_rows::open(const flow_id& flow) {
  if (const auto found = sets_.find(flow); found != sets_.end()) return found->second;
  if (std::ranges::any_of(failures_, [&](const release_job& each) { return each.covers(flow); }))
    return nullptr;
  return sets_[flow] = std::make_shared<moved_set>(budget_, disk_);
}

std::uint64_t moved_rows::kept_by(job_id job) const {
  std::uint64_t bytes = 0;
  for (auto each = sets_.lower_bound({job}); each != sets_.end() && each->first.job == job; ++each) {
    bytes += each->second->kept_;
  }
  return bytes;
}

std::shared_ptr<moved_rows::spill> moved_rows::add(const flow_id& flow, distribution_id distribution,
                                                   batch rows, std::uint64_t budgeted,
                                                   std::uint64_t job_memory) {
  const auto set = open(flow);
  if (!set || set->is_read_) {
    budget_.give_back(budgeted);
    return nullptr;
  }
  set->rows_ += rows.rows;
  set->budgeted_ += budgeted;
  set->batches_.push_back({distribution, rows.size(), rows});
  if (budgeted == 0 || kept_by(flow.job) + budgeted > job_memory) {
    return std::make_shared<spill>(set, set->batches_.size() - 1, std::move(rows), budgeted);
  }
  set->kept_ += budgeted;
  return nullptr;
}

void moved_rows::finish(spill& ended) {
  moved_set& set = *ended.set;
  if (set.is_read_) return;
  set.batches_.at(ended.index).rows = std::move(ended.written);
  set.budgeted_ -= ended.budgeted;
  budget_.give_back(ended.budgeted);
}

std::shared_ptr<const moved_set> moved_rows::read(const flow_id& flow) {
  const auto found = sets_.find(flow);
  if (found == sets_.end()) return std::make_shared<moved_set>(budget_, disk_);
  found->second->is_read_ = true;
  return found->second;
}

void moved_rows::release(const release_job& job) {
  std::erase_if(sets_, [&](const auto& each) { return job.covers(each.first); });
  if (job.job == 0 || job.step) return;
  if (failures_.size() == failures_remembered) failures_.pop_front();
  failures_.push_back(job);
}

}  // namespace sixty::exec
