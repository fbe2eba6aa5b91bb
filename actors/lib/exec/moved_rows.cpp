#include "actors/lib/exec/moved_rows.hpp"

namespace sixty::exec {

moved_set::~moved_set() {
  budget_.give_back(kept_bytes_);
  job_budget_->give_back(kept_bytes_);
}

void moved_set::add(stored_batch added) {
  const std::scoped_lock lock(mutex_);
  rows_ += added.rows.rows;
  batches_.push_back(std::move(added));
}

bool moved_set::keep(distribution_id distribution, const batch& rows) {
  const std::uint64_t bytes = rows.size() + rows.columns.size() * sizeof(column_view) + sizeof(stored_batch);
  if (!job_budget_->try_take(bytes)) return false;
  if (!budget_.try_take(bytes)) {
    job_budget_->give_back(bytes);
    return false;
  }
  kept_bytes_ += bytes;
  add({{distribution, rows.size()}, rows});
  return true;
}

void moved_set::spill(distribution_id distribution, const batch& rows) {
  byte_buffer bytes(rows.size());
  stored_batch stored{{distribution, rows.size()}, {rows.rows}};
  for (const auto& column : rows.columns) {
    for (const auto part : {column.nulls, column.values, column.text}) bytes.append(part);
    stored.spilled.push_back({column.held, !column.nulls.empty(), column.size()});
  }
  stored.place = file_.write(bytes.view());
  add(std::move(stored));
}

std::uint64_t moved_set::rows() const {
  const std::scoped_lock lock(mutex_);
  return rows_;
}

std::vector<moved_set::listed_batch> moved_set::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<listed_batch> all;
  all.reserve(batches_.size());
  for (const auto& each : batches_) all.push_back(each.listed);
  return all;
}

batch moved_set::read(std::size_t index) const {
  std::unique_lock lock(mutex_);
  const stored_batch stored = batches_.at(index);
  lock.unlock();
  if (stored.spilled.empty()) return stored.rows;
  auto [bytes, owner] = share(file_.read(stored.place));
  batch rows{stored.rows.rows, {}, owner};
  for (const auto& column : stored.spilled) {
    rows.columns.push_back(
        column_view::over(bytes.substr(0, column.size), column.held, column.has_nulls, rows.rows));
    bytes.remove_prefix(column.size);
  }
  return rows;
}

std::shared_ptr<moved_set> moved_rows::open(const flow_id& flow, std::uint64_t job_memory) {
  const std::scoped_lock lock(mutex_);
  if (auto found = sets_[flow].lock()) return found;
  auto job_budget = job_budgets_[flow.job].lock();
  if (!job_budget) job_budgets_[flow.job] = job_budget = std::make_shared<os::memory_budget>(job_memory);
  std::erase_if(job_budgets_, [](const auto& each) { return each.second.expired(); });
  auto made = std::make_shared<moved_set>(budget_, std::move(job_budget), disk_);
  sets_[flow] = made;
  std::erase_if(sets_, [](const auto& set) { return set.second.expired(); });
  return made;
}

}  // namespace sixty::exec
