#pragma once

#include <deque>
#include <set>

#include "actors/control/admission.hpp"
#include "actors/control/job_table.hpp"
#include "actors/control/lock_table.hpp"
#include "actors/host/actor.hpp"
#include "actors/host/node.hpp"
#include "actors/host/result_cache.hpp"
#include "actors/host/session_settings.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/schema/rights.hpp"
#include "messages/protocol/mover.hpp"

namespace sixty {

struct control_settings {
  /// What the topology says, which scaling may have overridden.
  std::uint32_t configured_nodes = 1;
  /// Whether the nodes' store is in this machine's data folder.
  bool has_local_store = true;
  node_limits limits;
  snapshot_ptr latest;
  /// Job ids that the catalog has set aside for this run.
  job_id first_job = 0;
  job_id end_of_jobs = 0;
  warehouse_endpoints endpoints;
  std::string server_key;
  warehouse_host* host = nullptr;
  os::lane* background = nullptr;
  bool is_strict_by_default = false;
};

/// Lets clients in, gives their statements snapshots, locks and turns, and knows which jobs run. It
/// passes on to the cluster actor, the mover and the history actor what they need to know of them.
class control_actor : public actor_of<control_interface, control_actor> {
 public:
  control_actor(actor_context context, control_settings settings, os::thread_pool& pool);

  void start() override;
  void on(open_session&& request);
  void on(close_session request);
  void on(open_job&& request);
  void on(session_ended ended);
  void on(open_statement&& request);
  void on(number_request&& request);
  void on(admit_statement&& request);
  void on(const await_cluster& request);
  void on(label_job&& labelled) { jobs_.running().at(labelled.job).status.label = std::move(labelled.label); }
  void on(hide_job_texts request);
  void on(statement_ended ended);
  void on(statement_stalled stalled);
  void on(job_ended&& ended);
  void on(new_snapshot&& news);
  void on(jobs_reserved reserved);
  void on(cluster_state&& next);
  void on(const abort_statements& order);
  void on(pass_on_rejoin&& order);
  void on(cluster_answer&& answer);
  void on(ask_if_idle question);
  void on(ask_mailboxes request);
  void on(ask_to_stop request);
  void on(ask_status request);
  void on(ask_jobs request);
  void on(await_job request);

 private:
  void open_waiting_jobs();
  void reserve_jobs_if_due();
  void record_end(job_id id, std::optional<error> fault);
  void abort(job_id job, error cause);
  horizon current_horizon();
  void stop_reading(job_id job);

  // control_clients.cpp
  session_settings settings_for_session() const;
  void spawn_session(const open_session& request, principal_id login_id);
  void refuse_login(const open_session& request, const error& fault);
  /// Of logins that have been dropped or disabled, or may no longer connect.
  void end_barred_sessions();
  /// Unset if it has gone.
  std::optional<schema::rights> rights_of(std::uint64_t client) const;
  /// Refuses the client unless it has the permission on the server.
  bool permits(std::uint64_t client, std::string_view permission);

  // control_admission.cpp
  void admit_waiting();
  void admit(const admit_statement& request);
  void give_up_on_nodes_soon(const admit_statement& request);
  void abort_waiting_for_old_shape();

  // control_nodes.cpp
  bool is_resting() const { return cluster_.resting != rest_reason::none; }
  std::vector<cluster_shape> find_earlier_shapes() const;
  void release_earlier_shapes();
  void start_draining();
  void stop_draining(job_id job);

  // control_locks.cpp
  void open(const open_statement& request);
  void grant_locks();
  void time_out(std::uint64_t session, std::uint64_t ticket);

  control_settings settings_;
  std::shared_ptr<result_cache> results_ =
      std::make_shared<result_cache>(std::min(settings_.limits.memory / 16, gibibyte));
  cluster_state cluster_;
  /// What the cluster actor was last told in `shapes_in_use`.
  std::vector<cluster_shape> earlier_shapes_;
  /// The jobs that were using the nodes when they were to pause, and may finish.
  std::set<job_id> draining_;
  clock::time_point last_busy_ = clock::now();
  /// The ticket of each job's latest `await_cluster`, until its statement ends.
  std::map<job_id, std::uint64_t> awaiting_cluster_;
  job_table jobs_;
  /// Requests and sessions take their ids from this series too.
  job_id next_job_;
  bool is_reserving_ = false;
  std::deque<open_job> unopened_;
  std::map<job_id, admit_statement> unadmitted_;
  /// These came while the nodes rested for want of work, and are judged once they no longer do.
  std::map<job_id, admit_statement> waiting_for_wake_;
  admission admission_;
  /// The admitted statements, each with its shape unless it runs on control alone.
  std::map<job_id, std::optional<cluster_shape>> admitted_;
  /// The commit of the snapshot that each statement reads.
  std::map<job_id, std::uint64_t> readers_;
  std::uint64_t oldest_commit_told_ = 0;
  lock_table locks_;
  /// By session.
  std::map<std::uint64_t, open_statement> waiting_for_locks_;
  std::set<std::uint64_t> logging_in_;
  std::map<std::uint64_t, principal_id> clients_;
  /// Since the last success, by the key of the name that was tried.
  std::map<std::string, int> failed_logins_;
  /// Including those of clients that have since gone.
  std::size_t passwords_unchecked_ = 0;
  os::password_checker passwords_;
  os::lane password_checks_;
};

}  // namespace sixty
