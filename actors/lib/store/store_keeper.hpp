#pragma once

#include <mutex>

#include "actors/lib/store/commit_log.hpp"
#include "messages/plan/restore_point.hpp"
#include "messages/plan/sweep.hpp"

namespace sixty::storage {

/// No table names it from that record on, but earlier times do.
struct retired_segment {
  std::string name;
  std::uint64_t bytes = 0;
  std::uint64_t record = 0;
};

/// What a keeper needs of the catalog.
class kept_catalog {
 public:
  virtual ~kept_catalog() = default;

  virtual std::string whole() = 0;
  virtual void for_each_retired(const std::function<void(const retired_segment&)>& visit) = 0;
  /// Forgets those of that record and earlier ones, in a transaction that it gives to `log_changes`.
  virtual std::vector<std::string> forget_retired(std::uint64_t record) = 0;
  /// Whether any segment in it is still listed or retired.
  virtual bool names_pack(const std::string& pack) = 0;
};

struct keeper_settings {
  // In ticks.
  /// Unset if nothing expires.
  std::optional<std::int64_t> retention;
  /// Between the checkpoints that are kept.
  std::int64_t spacing = 0;
  std::function<std::int64_t()> now;
  /// Runs tasks later, one at a time and in order, while the keeper lasts.
  std::function<void(std::function<void()>)> in_background;
  /// The most requests at once.
  std::size_t width = 16;
};

/// Looks after a warehouse's store for the control node that leads: it logs the catalog's transactions, takes
/// checkpoints, and deletes what can no longer be gone back to. It is for the catalog's thread.
///
/// A control node that has been replaced may still be deleting. So it deletes only what no later commit can
/// name: files whose expiry it has logged, and files of ended jobs that it knows never to have committed.
class store_keeper {
 public:
  /// The log has been taken over, and has the catalog's state.
  store_keeper(kept_catalog& catalog, std::shared_ptr<object_store> store, commit_log& log,
               keeper_settings settings);

  void log_changes(std::string_view changes);
  /// The record that segments are retired by, in the transaction that is open.
  std::uint64_t begin_retiring();
  /// `live.keep` has the objects of all segments but the retired, and `live.dead` was never committed.
  void collect_garbage(sweep live);
  /// Does what is due. Call it every second or so.
  void keep_up();
  /// Any thread may call it.
  std::vector<restore_point> restore_points() const;

 private:
  void in_background(std::function<void()> work);
  void take_checkpoint();
  void expire(std::uint64_t record);
  void count_held_bytes(std::vector<restore_point> points);
  void remove(const std::vector<std::string>& objects) const;

  kept_catalog& catalog_;
  std::shared_ptr<object_store> store_;
  commit_log& log_;
  keeper_settings settings_;
  checkpoint last_checkpoint_;
  std::uint64_t bytes_since_checkpoint_ = 0;
  std::int64_t last_trim_ = 0;
  bool has_retired_more_ = false;
  /// Each task that has yet to end has a share in it.
  std::shared_ptr<bool> busy_ = std::make_shared<bool>();

  mutable std::mutex mutex_;
  /// What the last trim left, until `keep_up` takes it.
  std::vector<restore_point> trimmed_;
  std::vector<restore_point> points_;
};

}  // namespace sixty::storage
