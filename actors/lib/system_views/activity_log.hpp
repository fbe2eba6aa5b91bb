#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <set>

#include "messages/catalog/snapshot.hpp"
#include "messages/plan/history.hpp"
#include "messages/plan/reports.hpp"

namespace sixty::system_views {

struct wait_record {
  /// In PDW's words.
  std::string type;
  std::string object_name;
  std::int64_t requested = 0;
  /// 0 while it is queued.
  std::int64_t acquired = 0;
  /// For a turn.
  std::string resource_class;
  std::uint32_t slots = 0;
};

struct session_record {
  /// Unlike its number, it is never used again.
  std::uint64_t id = 0;
  std::uint64_t number = 0;
  std::string login;
  std::string application;
  std::string client;
  std::int64_t opened = 0;
  /// ACTIVE, IDLE, CLOSED or TERMINATED.
  std::string status = "IDLE";
  std::uint64_t last_request = 0;
  std::uint64_t request_count = 0;
  object_id database_id = 0;
  std::uint32_t transaction_depth = 0;
  std::vector<wait_record> waits;
  /// What its temporary tables take on each node.
  std::map<node_id, std::uint64_t> temporary_bytes;

  bool is_open() const { return status == "ACTIVE" || status == "IDLE"; }
};

/// What is running and what has run. Sessions write it, and the system views read it while they are bound,
/// which cannot wait for a message. So it is shared, and any thread may call it.
class activity_log {
 public:
  activity_log(std::unique_ptr<history_archive> archive, std::uint64_t first_id)
      : next_id(first_id), archive_(std::move(archive)) {}

  void put(const session_record& session);
  void put(request_record request);
  void set_nodes(std::vector<node_status> nodes);
  /// `ids` are the tables that its commit may have changed.
  void note_commit(const snapshot_ptr& latest, const std::set<object_id>& ids);
  bool has_unsaved() const;
  /// It waits for the disk, as do the last two below.
  void save();

  std::vector<session_record> sessions() const;
  std::vector<node_status> nodes() const;
  std::vector<request_ptr> running() const;
  /// Oldest first, with those that are running.
  std::vector<request_ptr> requests();
  std::map<object_id, std::vector<skew_sample>> samples();

  /// Jobs, requests and sessions share one series. A job's first request has the job's id.
  std::atomic<std::uint64_t> next_id;

 private:
  /// Loads apart from the rest, so that queries do not push them out.
  using request_lists = std::array<std::deque<request_ptr>, 2>;
  static void add_within_bounds(request_lists& lists, request_ptr request);
  void save_locked();

  /// Taken before the other.
  std::mutex archive_mutex_;
  std::unique_ptr<history_archive> archive_;
  mutable std::mutex mutex_;
  std::map<std::uint64_t, session_record> sessions_;
  std::deque<std::uint64_t> closed_sessions_;
  std::vector<node_status> nodes_;
  std::map<std::uint64_t, request_ptr> running_;
  /// Unset until someone asks for them.
  std::optional<request_lists> ended_;
  request_lists unsaved_;
  /// Each with when it was committed. Null for a table that has gone.
  std::map<object_id, std::vector<std::pair<std::int64_t, table_ptr>>> unsampled_;
  snapshot_ptr latest_;
};

}  // namespace sixty::system_views
