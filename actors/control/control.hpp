#pragma once

#include <deque>
#include <set>

#include "actors/common/actor_host.hpp"
#include "actors/common/node.hpp"
#include "actors/control/garbage_tracker.hpp"
#include "actors/control/job_table.hpp"
#include "actors/control/lock_table.hpp"
#include "actors/control/node_roster.hpp"
#include "actors/control/system_views/activity_log.hpp"

namespace sixty {

struct control_settings {
  cluster_description cluster;
  node_limits limits;
  snapshot_ptr latest;
  /// Job ids that the catalog has set aside for this run.
  job_id first_job = 0;
  job_id end_of_jobs = 0;
  warehouse_endpoints endpoints;
  std::string server_key;
  server_loaders* loaders = nullptr;
  activity_log* activity = nullptr;
  thread_pool* background = nullptr;
  /// Inside one command, where the tuple mover starts at once and tends only the tables that the command
  /// changes.
  bool is_embedded = false;
};

/// Lets clients in, gives their statements snapshots, locks and turns, and knows which jobs run and which
/// nodes can work.
class control_actor : public actor_of<control_interface, control_actor> {
 public:
  control_actor(actor_context context, actor_host& host, control_settings settings);

  void start() override;
  void on(open_session&& request);
  void on(close_session request);
  void on(open_job&& request);
  void on(session_ended ended);
  void on(open_statement&& request);
  void on(admit_statement request);
  void on(label_job&& labelled) { jobs_.running().at(labelled.job).status.label = std::move(labelled.label); }
  void on(statement_ended ended);
  void on(query_parked parked);
  void on(job_ended&& ended);
  void on(new_snapshot&& news);
  void on(jobs_reserved reserved);
  void on(node_report&& report);
  void on(link_changed link);
  void on(const disruption& news);
  void on(ask_status request);
  void on(ask_jobs request);
  void on(await_job request);

 private:
  /// No client has this number.
  static constexpr std::uint64_t mover_session = std::uint64_t{1} << 62;

  void spawn_session(const open_session& request, const std::string& login);
  void refuse_login(const open_session& request, const error& fault);
  void open_waiting_jobs();
  void reserve_jobs_if_due();
  void save_history_soon();
  void admit_waiting();
  void give_up_on_nodes(job_id job);
  void admit(const admit_statement& request);
  void abort(job_id job, error cause);
  void ask_to_rejoin(node_id process, std::string claim_for = {});
  void collect_garbage_if_due();
  void open(const open_statement& request);
  void grant_locks();
  void time_out(std::uint64_t session, std::uint64_t ticket);
  void plan_tidying(std::chrono::milliseconds delay);
  void start_tidying();
  void end_tidying(const job_ended& ended);

  actor_host& host_;
  control_settings settings_;
  node_roster roster_;
  job_table jobs_;
  std::atomic<job_id>& next_job_;
  bool is_saving_ = false;
  bool is_reserving_ = false;
  std::deque<open_job> unopened_;
  std::deque<admit_statement> unadmitted_;
  /// Jobs whose statement is on the nodes, and those of them that are queries.
  std::set<job_id> on_nodes_;
  std::set<job_id> querying_;
  garbage_tracker garbage_;
  lock_table locks_;
  /// By session.
  std::map<std::uint64_t, open_statement> waiting_for_locks_;
  /// The tables that the tuple mover has yet to look at, in turn, and the one that it is at.
  std::deque<object_id> untidy_;
  object_id tidying_ = 0;
  /// Held from when the mover is due until it has finished, so that control does not seem idle.
  std::optional<receipt> mover_turn_;
  std::set<std::uint64_t> logging_in_;
  /// Since the last success, by the key of the name that was tried.
  std::map<std::string, int> failed_logins_;
  /// Including those of clients that have since gone.
  std::size_t passwords_unchecked_ = 0;
  thread_pool password_checker_{1};
};

}  // namespace sixty
