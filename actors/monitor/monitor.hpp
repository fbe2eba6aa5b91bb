#pragma once

#include <deque>
#include <map>
#include <set>

#include "actors/host/actor_host.hpp"
#include "messages/protocol/cluster.hpp"
#include "messages/protocol/monitor.hpp"

namespace sixty {

/// What a monitor needs of the process that it speaks for.
class monitored_process {
 public:
  virtual ~monitored_process() = default;

  virtual std::vector<node_id> nodes() const = 0;
  virtual void link_to(const std::vector<node_id>& peers) = 0;
  /// Its report, but for the round and the links. It waits for the disk.
  virtual node_report describe(const rejoin& request) = 0;
  /// Writes to its store and syncs, which stands for the calls that libraries make unseen.
  virtual void touch_store() = 0;
  /// What it has been waiting that long for its disk to do, if anything.
  virtual std::optional<std::string> stuck_call(clock::duration patience) const = 0;
};

/// Speaks for one process: its mailboxes, its links and its store.
class monitor_actor : public actor_of<monitor_interface, monitor_actor> {
 public:
  /// With a `disk_timeout` of zero it does not watch the disk.
  monitor_actor(actor_context context, const actor_host& host, monitored_process& process,
                std::uint32_t distributions, std::chrono::seconds disk_timeout, os::thread_pool& pool)
      : actor_of(std::move(context)),
        host_(host),
        process_(process),
        distributions_(distributions),
        disk_timeout_(disk_timeout),
        disk_(pool, 1, os::pace::prompt) {}

  void start() override;
  void on(const ask_metrics& asked);
  void on(const read_mailboxes& asked);
  void on(mailbox_readings&& readings);
  void on(loader_reading&& reading);
  void on(const rejoin& request);
  void on(set_peers&& request);
  void on(link_changed link);

 private:
  struct gathering {
    ask_metrics asked;
    std::set<node_id> awaited;
    metrics_report report;
  };

  void answer(std::uint64_t round);
  void release_every_job();
  std::vector<actor_metrics> readings(const std::vector<node_id>& owners) const;
  void report(std::optional<disruption> news = std::nullopt);
  void watch_disk_soon();
  void watch_disk();
  void report_stuck();

  const actor_host& host_;
  monitored_process& process_;
  std::uint32_t distributions_;
  std::chrono::seconds disk_timeout_;
  /// Empty unless a call to the disk has outlasted the timeout.
  std::string stuck_;
  bool is_touching_store_ = false;
  rejoin joined_;
  std::string store_fault_;
  std::vector<node_id> peers_;
  /// The incarnation of each peer whose link is up.
  std::map<node_id, std::uint64_t> reached_;
  std::uint64_t last_round_ = 0;
  std::map<std::uint64_t, gathering> gatherings_;
  std::map<std::pair<job_id, std::string>, actor_metrics> loaders_;
  /// The latest loads that have ended stay on show, since their totals are what one asks for afterwards.
  std::deque<job_id> ended_loaders_;
  os::lane disk_;
};

}  // namespace sixty
