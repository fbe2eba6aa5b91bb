#pragma once

#include <functional>

#include "actors/catalog/logged_catalog.hpp"
#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/base/error.hpp"
#include "messages/catalog/changes.hpp"
#include "messages/catalog/snapshot.hpp"
#include "messages/plan/flow.hpp"
#include "messages/protocol/catalog.hpp"

namespace sixty {

/// The catalog's file and its latest snapshot, for one thread at a time.
///
/// 1. A commit is durable before its snapshot exists, and a failed one changes neither.
/// 2. Segments are synced before they are committed, so there is nothing to replay.
/// 3. A segment is listed until no snapshot can read it, and sweeps spare whatever is listed.
/// 4. A commit whose sync failed may be in the log until another is written over it. No sweep runs before
/// that.
class catalog_store {
 public:
  explicit catalog_store(const fs::path& path);

  bool is_new() const { return !latest_; }
  /// Makes the default database and the administrator's login.
  void create(std::uint32_t distributions, const table_defaults& defaults, std::string_view password);

  /// From now on a transaction is durable once it is in the log, and the file is only a copy.
  void keep_in(std::shared_ptr<storage::object_store> store, storage::commit_log& log,
               std::optional<std::chrono::seconds> retention, bool is_logged);
  /// Null unless it is kept in a store.
  storage::store_keeper* keeper() const { return logged_ ? &logged_->keeper() : nullptr; }

  snapshot_ptr latest() const { return latest_; }
  /// A commit's snapshot, or why it failed. A change may no longer fit, because another commit came first.
  using commit_outcome = std::variant<snapshot_ptr, error>;
  /// Makes each in turn, all or nothing, with one sync for all.
  std::vector<commit_outcome> commit(std::span<commit_changes> group);
  /// Unset if the job is too old to tell.
  std::optional<job_commit> commits_of(job_id job);
  /// For a restored copy: it gets an id of its own, and leaves its scale to its topology.
  void make_its_own();
  /// The first of `count` ordinals of the table's identity that no one else gets, across crashes too. It is
  /// at least `least`.
  std::uint64_t reserve_identities(object_id table, std::uint64_t count, std::uint64_t least);

  struct job_range {
    job_id first;
    job_id end;
  };
  /// Job ids that no earlier run can have used.
  job_range reserve_jobs();
  /// Forgets the segments that were removed by `commit` or earlier, and gives the files that no other names.
  std::vector<segment_file> purge(std::uint64_t commit);
  /// A file that several tables name comes once for each.
  void for_each_listed(const std::function<void(const segment_file&)>& visit);

 private:
  /// For what frees space, and what nothing can go on without.
  void use_reserve_if_full();
  void keep_reserve();
  void hand_over_identities(std::vector<change::any>& changes);
  std::vector<commit_outcome> commit_together(std::span<const commit_changes> group);
  snapshot_ptr write_commit(const snapshot& before, const commit_changes& wanted);
  void settle();
  void remember(const job_commit& by, std::uint64_t commit);

  std::map<object_id, std::uint64_t> temporary_identities_;
  /// A file that only holds room on the disk.
  fs::path reserve_;
  bool has_reserve_ = false;
  sqlite::database file_;
  snapshot_ptr latest_;
  bool was_migrated_ = false;
  std::unique_ptr<logged_catalog> logged_;
};

}  // namespace sixty
