#pragma once

#include <chrono>
#include <mutex>

#include "actors/lib/os/thread_pool.hpp"
#include "actors/lib/sqlite/sqlite.hpp"
#include "actors/lib/store/commit_log.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/plan/restore_point.hpp"
#include "messages/plan/sweep.hpp"

namespace sixty {

/// Looks after a warehouse's store for the control node that leads: it logs the catalog's transactions, takes
/// checkpoints, and deletes what can no longer be gone back to. It is for the catalog's thread.
///
/// A control node that has been replaced may still be deleting. So it deletes only what no later commit can
/// name: files whose expiry it has logged, and files of ended jobs that it knows never to have committed.
class store_keeper {
 public:
  /// The log has been taken over. Unless it has the file's state already, that is added to it. With no
  /// `retention`, nothing expires.
  store_keeper(sqlite::database& file, bool is_logged, std::shared_ptr<storage::object_store> store,
               storage::commit_log& log, std::optional<std::chrono::seconds> retention);
  store_keeper(const store_keeper&) = delete;
  ~store_keeper();

  /// Within the transaction that forgets them.
  void retire(const std::vector<segment_file>& forgotten);
  /// `live.keep` lacks the retired files, and `live.dead` has only files that were never committed.
  void collect_garbage(sweep live);
  /// Does what is due. Call it every second or so.
  void keep_up();
  /// Any thread may call it.
  std::vector<restore_point> restore_points() const;

 private:
  void take_checkpoint();
  void expire();
  void in_background(std::function<void()> work);
  void remove(const std::vector<std::string>& names) const;

  sqlite::database& file_;
  std::shared_ptr<storage::object_store> store_;
  storage::commit_log& log_;
  /// In ticks.
  std::optional<std::int64_t> retention_;
  std::int64_t spacing_;
  storage::checkpoint last_checkpoint_;
  std::uint64_t bytes_since_checkpoint_ = 0;
  std::int64_t last_trim_ = 0;
  bool has_retired_more_ = false;

  mutable std::mutex mutex_;
  /// What the last trim left, until `expire` takes it.
  std::optional<std::vector<storage::checkpoint>> trimmed_;
  std::vector<restore_point> points_;
  os::thread_pool background_{1};
};

}  // namespace sixty
