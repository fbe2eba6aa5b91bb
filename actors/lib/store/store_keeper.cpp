#include "actors/lib/store/store_keeper.hpp"

#include <algorithm>
#include <set>

#include "actors/lib/store/segment_place.hpp"
#include "actors/lib/store/segment_store.hpp"
#include "actors/lib/store/transfers.hpp"

namespace sixty::storage {
namespace {

/// A start reads this many after a checkpoint, at most.
constexpr std::uint64_t records_per_checkpoint = 2000;
constexpr std::uint64_t bytes_per_checkpoint = 256 * mebibyte;

std::vector<restore_point> points_of(const std::vector<checkpoint>& checkpoints) {
  std::vector<restore_point> points;
  points.reserve(checkpoints.size());
  for (const auto& each : checkpoints) points.push_back({each.number, each.time});
  return points;
}

}  // namespace

store_keeper::store_keeper(kept_catalog& catalog, std::shared_ptr<object_store> store, commit_log& log,
                           keeper_settings settings)
    : catalog_(catalog), store_(std::move(store)), log_(log), settings_(std::move(settings)) {
  auto checkpoints = log_.checkpoints();
  if (checkpoints.empty()) {
    log_.make_checkpoint(catalog_.whole())();
    checkpoints.push_back(log_.position());
  }
  last_checkpoint_ = checkpoints.back();
  count_held_bytes(trimmed_ = points_of(checkpoints));
}

void store_keeper::log_changes(std::string_view changes) {
  log_.append(record_kind::changes, changes);
  bytes_since_checkpoint_ += changes.size();
}

std::uint64_t store_keeper::begin_retiring() {
  has_retired_more_ = true;
  return log_.position().number + 1;
}

void store_keeper::in_background(std::function<void()> work) {
  settings_.in_background([work = std::move(work), share = busy_] { work(); });
}

void store_keeper::remove(const std::vector<std::string>& objects) const {
  for_each_at_once(
      objects.size(), [&](std::size_t each) { store_->remove(std::string(segments_folder) + objects[each]); },
      settings_.width);
}

void store_keeper::collect_garbage(sweep live) {
  // A commit that is in doubt may name any of them.
  if (!log_.is_writer()) return;
  // The rest of such a pack may yet be committed.
  std::erase_if(live.dead, is_packed);
  if (!live.dead.empty()) in_background([this, dead = std::move(live.dead)] { remove(dead); });
  if (live.first_live_job == 0) return;
  catalog_.for_each_retired(
      [&](const retired_segment& each) { live.keep.push_back(hash_of_name(object_of(each.name))); });
  std::ranges::sort(live.keep);
  in_background([this, live = std::move(live)] {
    std::vector<std::string> strays;
    for (const auto& each : store_->list(std::string(segments_folder))) {
      if (std::string name = each.key.substr(segments_folder.size()); is_left_behind(name, live))
        strays.push_back(std::move(name));
    }
    remove(strays);
  });
}

void store_keeper::take_checkpoint() {
  in_background(log_.make_checkpoint(catalog_.whole()));
  last_checkpoint_ = log_.position();
  bytes_since_checkpoint_ = 0;
}

void store_keeper::keep_up() {
  if (!log_.is_writer()) return;
  std::unique_lock lock(mutex_);
  const auto left = std::exchange(trimmed_, {});
  lock.unlock();
  if (!left.empty()) expire(left[0].record);
  if (std::exchange(has_retired_more_, false) || !left.empty())
    count_held_bytes(left.empty() ? restore_points() : left);

  if (busy_.use_count() > 1) return;
  const std::int64_t now = settings_.now();
  const std::uint64_t records = log_.position().number - last_checkpoint_.number;
  const bool is_due = records >= records_per_checkpoint || bytes_since_checkpoint_ >= bytes_per_checkpoint ||
                      (records > 0 && now - last_checkpoint_.time >= settings_.spacing);
  if (is_due) take_checkpoint();
  if (!settings_.retention || (!is_due && now - last_trim_ < settings_.spacing)) return;
  last_trim_ = now;
  in_background([this, since = now - *settings_.retention] {
    auto points = points_of(log_.trim(since, settings_.spacing));
    const std::scoped_lock own(mutex_);
    trimmed_ = std::move(points);
  });
}

void store_keeper::expire(std::uint64_t record) {
  std::set<std::string> packs;
  std::vector<std::string> objects;
  for (const auto& name : catalog_.forget_retired(record)) {
    const std::string object = object_of(name);
    if (object == name || (packs.insert(object).second && !catalog_.names_pack(object)))
      objects.push_back(object);
  }
  if (!objects.empty()) in_background([this, objects = std::move(objects)] { remove(objects); });
}

void store_keeper::count_held_bytes(std::vector<restore_point> points) {
  for (restore_point& each : points) each.held_bytes = 0;
  catalog_.for_each_retired([&](const retired_segment& retired) {
    for (restore_point& each : points) each.held_bytes += each.record < retired.record ? retired.bytes : 0;
  });
  const std::scoped_lock lock(mutex_);
  points_ = std::move(points);
}

std::vector<restore_point> store_keeper::restore_points() const {
  const std::scoped_lock lock(mutex_);
  return points_;
}

}  // namespace sixty::storage
