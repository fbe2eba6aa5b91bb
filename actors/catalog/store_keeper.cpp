#include "actors/catalog/store_keeper.hpp"

#include <algorithm>

#include "actors/lib/os/log.hpp"
#include "actors/lib/store/shared_segments.hpp"
#include "actors/lib/store/transfers.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

/// A start reads this many after a checkpoint, at most.
constexpr std::uint64_t records_per_checkpoint = 2000;
constexpr std::uint64_t bytes_per_checkpoint = 256 * mebibyte;

}  // namespace

store_keeper::store_keeper(sqlite::database& file, bool is_logged,
                           std::shared_ptr<storage::object_store> store, storage::commit_log& log,
                           std::optional<std::chrono::seconds> retention)
    : file_(file),
      store_(std::move(store)),
      log_(log),
      retention_(retention ? std::optional(retention->count() * values::ticks_per_second) : std::nullopt),
      spacing_(std::clamp(retention_.value_or(values::ticks_per_day) / 24, values::ticks_per_second,
                          60 * values::ticks_per_minute)) {
  if (!is_logged) log_.append(storage::record_kind::whole, file_.whole());
  trimmed_ = log_.checkpoints();
  if (trimmed_->empty()) {
    log_.make_checkpoint(file_.whole())();
    trimmed_->push_back(log_.position());
  }
  last_checkpoint_ = trimmed_->back();
  file_.tell_changes_to({[this](std::string_view changes) {
                           log_.append(storage::record_kind::changes, changes);
                           bytes_since_checkpoint_ += changes.size();
                         },
                         [this] { log_.give_up(); }});
  expire();
}

store_keeper::~store_keeper() {
  background_.wait_until_idle();
  file_.tell_changes_to({});
}

void store_keeper::in_background(std::function<void()> work) {
  background_.submit([work = std::move(work)] {
    if (const auto fault = attempt(work)) os::log(os::log_level::warning, "control", 0, fault->message);
  });
}

void store_keeper::remove(const std::vector<std::string>& names) const {
  storage::for_each_at_once(names.size(),
                            [&](std::size_t each) { store_->remove(storage::key_in_store(names[each])); });
}

void store_keeper::retire(const std::vector<segment_file>& forgotten) {
  has_retired_more_ |= !forgotten.empty();
  for (const auto& each : forgotten) {
    file_.run("INSERT OR REPLACE INTO retired_segments VALUES (?, ?, ?)",
              {each.name, each.bytes, log_.position().number + 1});
  }
}

void store_keeper::collect_garbage(sweep live) {
  // A commit that is in doubt may name any of them.
  if (!log_.is_writer()) return;
  const auto is_retired = [&](const std::string& name) {
    return file_.integer("SELECT count(*) FROM retired_segments WHERE name = ?", {name}) > 0;
  };
  std::erase_if(live.dead, is_retired);
  if (!live.dead.empty()) in_background([this, dead = std::move(live.dead)] { remove(dead); });
  if (live.first_live_job == 0) return;
  file_.run("SELECT name FROM retired_segments", {},
            [&](sqlite::row row) { live.keep.push_back(storage::hash_of_name(row.text())); });
  std::ranges::sort(live.keep);
  in_background([this, live = std::move(live)] {
    const std::string folder = storage::key_in_store("");
    std::vector<std::string> strays;
    for (const auto& each : store_->list(folder)) {
      if (std::string name = each.key.substr(folder.size()); storage::is_left_behind(name, live))
        strays.push_back(std::move(name));
    }
    remove(strays);
  });
}

void store_keeper::take_checkpoint() {
  in_background(log_.make_checkpoint(file_.whole()));
  last_checkpoint_ = log_.position();
  bytes_since_checkpoint_ = 0;
}

void store_keeper::keep_up() {
  if (!log_.is_writer()) return;
  expire();
  if (!background_.idle()) return;
  const std::int64_t now = values::ticks_now();
  const std::uint64_t records = log_.position().number - last_checkpoint_.number;
  const bool is_due = records >= records_per_checkpoint || bytes_since_checkpoint_ >= bytes_per_checkpoint ||
                      (records > 0 && now - last_checkpoint_.time >= spacing_);
  if (is_due) take_checkpoint();
  if (!retention_ || (!is_due && now - last_trim_ < spacing_)) return;
  last_trim_ = now;
  in_background([this, since = now - *retention_] {
    auto left = log_.trim(since, spacing_);
    const std::scoped_lock lock(mutex_);
    trimmed_ = std::move(left);
  });
}

void store_keeper::expire() {
  std::unique_lock lock(mutex_);
  const auto left = std::exchange(trimmed_, std::nullopt);
  std::vector<restore_point> points = points_;
  lock.unlock();
  if (!std::exchange(has_retired_more_, false) && !left) return;
  if (left) {
    points.clear();
    for (const auto& each : *left) points.push_back({each.number, each.time});
    std::vector<std::string> expired;
    file_.transaction([&] {
      file_.run("DELETE FROM retired_segments WHERE record <= ? RETURNING name", {points.at(0).record},
                [&](sqlite::row row) { expired.push_back(row.text()); });
    });
    if (!expired.empty()) in_background([this, expired = std::move(expired)] { remove(expired); });
  }
  for (restore_point& each : points) each.held_bytes = 0;
  file_.run("SELECT record, sum(bytes) FROM retired_segments GROUP BY record", {}, [&](sqlite::row row) {
    const auto record = row.integer<std::uint64_t>();
    const auto bytes = row.integer<std::uint64_t>();
    for (restore_point& each : points) each.held_bytes += each.record < record ? bytes : 0;
  });
  lock.lock();
  points_ = std::move(points);
}

std::vector<restore_point> store_keeper::restore_points() const {
  const std::scoped_lock lock(mutex_);
  return points_;
}

}  // namespace sixty
