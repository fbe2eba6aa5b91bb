#include "actors/lib/system_views/activity_log.hpp"

#include "actors/lib/system_views/skew.hpp"
#include "actors/lib/values/calendar.hpp"

namespace sixty::system_views {

void activity_log::put(const session_record& session) {
  const std::scoped_lock lock(mutex_);
  sessions_[session.id] = session;
  if (!session.is_open()) closed_sessions_.push_back(session.id);
  for (; closed_sessions_.size() > requests_kept; closed_sessions_.pop_front()) {
    sessions_.erase(closed_sessions_.front());
  }
}

void activity_log::add_within_bounds(request_lists& lists, request_ptr request) {
  auto& list = lists.at(request->load ? 1 : 0);
  list.push_back(std::move(request));
  if (list.size() > requests_kept) list.pop_front();
  if (list.size() <= requests_kept_whole) return;
  request_ptr& aged = list[list.size() - requests_kept_whole - 1];
  auto abridged = std::make_shared<request_record>(*aged);
  abridged->abridge();
  aged = std::move(abridged);
}

void activity_log::put(request_record request) {
  const auto shared = std::make_shared<const request_record>(std::move(request));
  const std::scoped_lock lock(mutex_);
  if (shared->ended == 0) return void(running_[shared->id] = shared);
  running_.erase(shared->id);
  add_within_bounds(unsaved_, shared);
  if (ended_) add_within_bounds(*ended_, shared);
}

void activity_log::set_nodes(std::vector<node_status> nodes) {
  const std::scoped_lock lock(mutex_);
  nodes_ = std::move(nodes);
}

void activity_log::note_commit(const snapshot_ptr& latest, const std::set<object_id>& ids) {
  const std::scoped_lock lock(mutex_);
  latest_ = latest;
  for (const object_id id : ids) {
    if (id <= 0) continue;
    const table_ptr table = table_with_id(*latest, id);
    auto& versions = unsampled_[id];
    // A run of small changes is one sample.
    const auto is_close = [&](const table_ptr& last) {
      return table && last &&
             std::max(table->rows, last->rows) - std::min(table->rows, last->rows) <= table->rows / 100 + 100;
    };
    if (!versions.empty() && is_close(versions.back().second)) versions.pop_back();
    versions.emplace_back(values::ticks_now(), table);
  }
}

bool activity_log::has_unsaved() const {
  const std::scoped_lock lock(mutex_);
  return !unsampled_.empty() || !unsaved_[0].empty() || !unsaved_[1].empty();
}

void activity_log::save() {
  const std::scoped_lock lock(archive_mutex_);
  save_locked();
}

void activity_log::save_locked() {
  std::unique_lock lock(mutex_);
  const auto unsaved = std::exchange(unsaved_, {});
  const auto unsampled = std::exchange(unsampled_, {});
  const snapshot_ptr latest = std::move(latest_);
  lock.unlock();
  std::vector<request_ptr> requests;
  for (const auto& list : unsaved) requests.insert(requests.end(), list.begin(), list.end());
  std::vector<skew_sample> samples;
  std::vector<object_id> dropped;
  for (const auto& [id, versions] : unsampled) {
    for (const auto& [taken, table] : versions) {
      table ? samples.push_back(spread(*table, latest->distributions).sample(id, taken))
            : dropped.push_back(id);
    }
  }
  if (!unsampled.empty()) samples.push_back(spread(*latest).sample(0, values::ticks_now()));
  if (!requests.empty() || !samples.empty()) archive_->save(requests, samples, dropped);
}

std::vector<session_record> activity_log::sessions() const {
  const std::scoped_lock lock(mutex_);
  std::vector<session_record> all;
  all.reserve(sessions_.size());
  for (const auto& [id, each] : sessions_) all.push_back(each);
  return all;
}

std::vector<node_status> activity_log::nodes() const {
  const std::scoped_lock lock(mutex_);
  return nodes_;
}

std::vector<request_ptr> activity_log::running() const {
  const std::scoped_lock lock(mutex_);
  std::vector<request_ptr> all;
  all.reserve(running_.size());
  for (const auto& [id, each] : running_) all.push_back(each);
  return all;
}

std::vector<request_ptr> activity_log::requests() {
  const std::scoped_lock archive_lock(archive_mutex_);
  const auto stored = ended_ ? std::vector<request_ptr>() : archive_->read_requests();
  const std::scoped_lock lock(mutex_);
  if (!ended_) {
    ended_.emplace();
    for (const auto& each : stored) add_within_bounds(*ended_, each);
    for (const auto& list : unsaved_) {
      for (const auto& each : list) add_within_bounds(*ended_, each);
    }
  }
  std::vector<request_ptr> all;
  for (const auto& list : *ended_) all.insert(all.end(), list.begin(), list.end());
  for (const auto& [id, each] : running_) all.push_back(each);
  std::ranges::sort(all, {}, &request_record::id);
  return all;
}

std::map<object_id, std::vector<skew_sample>> activity_log::samples() {
  const std::scoped_lock lock(archive_mutex_);
  save_locked();
  std::map<object_id, std::vector<skew_sample>> by_table;
  for (const auto& each : archive_->read_samples()) by_table[each.table].push_back(each);
  return by_table;
}

}  // namespace sixty::system_views
