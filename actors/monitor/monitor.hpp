#pragma once

#include <deque>
#include <map>
#include <set>

#include "actors/common/actor_host.hpp"
#include "actors/control/interface.hpp"
#include "actors/monitor/interface.hpp"

namespace sixty {

struct monitored_process {
  /// What it reports to control. `unreachable` starts as all of its peers.
  node_report report;
  std::vector<node_id> nodes;
  cluster_shape shape;
  /// By node id.
  std::vector<std::string> node_names;
  /// The first node of each other process.
  std::vector<node_id> peers;
  /// Makes the folders of the process's distributions, and marks their store as a warehouse's.
  std::function<void(const std::string&)> claim_store;
};

/// Speaks for one process: its mailboxes, its links and its store. It does nothing unless asked or told.
class monitor_actor : public actor_of<monitor_interface, monitor_actor> {
 public:
  monitor_actor(actor_context context, const actor_host& host, monitored_process process)
      : actor_of(std::move(context)), host_(host), process_(std::move(process)) {}

  void on(ask_metrics asked);
  void on(read_mailboxes asked);
  void on(mailbox_readings&& readings);
  void on(loader_reading&& reading);
  void on(const rejoin& request);
  void on(link_changed link);

 private:
  struct gathering {
    ask_metrics asked;
    std::set<node_id> awaited;
    metrics_report report;
  };

  void answer(std::uint64_t round);
  void release_every_job();

  const actor_host& host_;
  monitored_process process_;
  std::uint64_t last_round_ = 0;
  std::map<std::uint64_t, gathering> gatherings_;
  std::map<job_id, actor_metrics> loaders_;
  /// The latest loads that have ended stay on show, since their totals are what one asks for afterwards.
  std::deque<job_id> ended_loaders_;
  thread_pool disk_{1};
};

}  // namespace sixty
