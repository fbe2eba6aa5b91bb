#include "actors/lib/exec/moved_rows.hpp"

#include <fcntl.h>

#include "actors/lib/os/secrets.hpp"
#include "messages/base/error.hpp"

namespace sixty::exec {

moved_set::~moved_set() {
  budget_.give_back(kept_bytes_);
  if (job_budget_) job_budget_->give_back(kept_bytes_);
}

bool moved_set::keep(const batch& rows) {
  const std::uint64_t bytes = rows.size() + rows.columns.size() * sizeof(column_view) + sizeof(batch);
  if (job_budget_ && !job_budget_->try_take(bytes)) return false;
  if (!budget_.try_take(bytes)) {
    if (job_budget_) job_budget_->give_back(bytes);
    return false;
  }
  const std::scoped_lock lock(mutex_);
  kept_bytes_ += bytes;
  kept_.push_back(rows);
  rows_ += rows.rows;
  return true;
}

void moved_set::spill(const batch& rows) {
  byte_buffer bytes(rows.size());
  spilled_batch place{.size = rows.size(), .rows = rows.rows};
  for (const auto& column : rows.columns) {
    for (const auto part : {column.nulls, column.values, column.text}) bytes.append(part);
    place.columns.push_back({column.held, !column.nulls.empty(), column.size()});
  }
  const std::scoped_lock spill_lock(spill_mutex_);
  if (!spill_file_) {
    spill_file_ = std::make_unique<os::file>(spill_folder_ / ("moved-" + os::random_token(12)),
                                             O_RDWR | O_CREAT | O_EXCL);
    fs::remove(spill_file_->path());
  }
  place.offset = spill_file_->size();
  spill_file_->write(bytes.view());
  const std::scoped_lock lock(mutex_);
  spilled_.push_back(std::move(place));
  rows_ += rows.rows;
}

std::uint64_t moved_set::rows() const {
  const std::scoped_lock lock(mutex_);
  return rows_;
}

std::size_t moved_set::batch_count() const {
  const std::scoped_lock lock(mutex_);
  return kept_.size() + spilled_.size();
}

bool moved_set::is_kept(std::size_t index) const {
  const std::scoped_lock lock(mutex_);
  return index < kept_.size();
}

batch moved_set::read(std::size_t index) const {
  std::unique_lock lock(mutex_);
  if (index < kept_.size()) return kept_[index];
  const spilled_batch place = spilled_.at(index - kept_.size());
  lock.unlock();

  byte_buffer buffer;
  if (spill_file_->read_at(place.offset, buffer.extend(place.size), place.size) != place.size) {
    fail(errc::io_failed, "A file of spilled rows in {} was cut short.", spill_folder_.string());
  }
  auto [bytes, owner] = share(std::move(buffer));
  batch rows{place.rows, {}, owner};
  for (const auto& column : place.columns) {
    rows.columns.push_back(
        column_view::over(bytes.substr(0, column.size), column.held, column.has_nulls, place.rows));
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
  auto made = std::make_shared<moved_set>(budget_, spill_folder_, std::move(job_budget));
  sets_[flow] = made;
  std::erase_if(sets_, [](const auto& set) { return set.second.expired(); });
  return made;
}

}  // namespace sixty::exec
