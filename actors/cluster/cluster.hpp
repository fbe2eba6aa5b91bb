#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "actors/cluster/node_roster.hpp"
#include "actors/host/actor.hpp"
#include "actors/host/services.hpp"
#include "messages/protocol/cluster.hpp"

namespace sixty {

/// Keeps the compute nodes as the scale says, gives them their distributions, and pauses them. The invariants
/// that it shares with control are in messages/protocol/cluster.hpp. Start reading at `reconcile`.
class cluster_actor : public actor_of<cluster_interface, cluster_actor> {
 public:
  /// Control has to be there already. No earlier run has used the job id `first_job` or any above it.
  cluster_actor(actor_context context, cluster_description description, snapshot_ptr latest, job_id first_job,
                warehouse_host& host, os::thread_pool& pool);

  void start() override;
  void on(new_snapshot&& news);
  void on(shapes_in_use&& used);

  // cluster_health.cpp
  void on(node_report&& report);
  void on(link_changed link);
  void on(const disruption& news);

  // cluster_requests.cpp
  void on(const await_cluster& request);
  void on(stop_awaiting request);
  void on(jobs_drained drained);
  void on(nodes_idle idle);
  void on(wake_nodes request);

 private:
  warehouse_scale scale() const;
  bool is_on_hosts() const { return description_.placement == node_placement::hosts; }
  bool is_resting() const { return resting_ != rest_reason::none; }
  /// It rests, and no job is left that may finish.
  bool is_drained() const { return is_resting() && !is_draining_; }
  cluster_shape first_shape() const;
  std::vector<node_id> candidates() const;
  /// Brings the nodes and the shape into line with all that is known, and tells control.
  void reconcile();
  void keep_wanted_nodes();
  void reassign_if_due();
  void share_memory();
  void tell_peers();

  // cluster_state.cpp
  cluster_state state() const;
  status_report status() const;
  std::string why_not_ready() const;

  // cluster_health.cpp
  bool is_wanted(node_id node) const;
  /// With `aborts`, control first aborts those statements.
  void ask_to_rejoin(node_id process, rejoin request = {}, std::optional<abort_statements> aborts = {});

  // cluster_requests.cpp
  std::optional<std::string> scaling_problem(std::uint32_t nodes) const;
  void give_up_on_scale_soon(const await_cluster& request);
  bool has_come_true(await_cluster::wish wanted) const;
  void answer(const await_cluster& request, std::optional<error> fault = {});
  void answer_waiters();
  void pause(rest_reason why);
  void resume();
  void look_for_idleness();

  cluster_description description_;
  snapshot_ptr latest_;
  warehouse_host& host_;
  cluster_shape shape_;
  node_roster roster_;

  /// Counts the changes of shape, and those that control has answered.
  std::uint64_t assignment_ = 0;
  std::uint64_t assignment_seen_ = 0;
  /// Those on which statements may still run.
  std::vector<cluster_shape> earlier_shapes_;
  bool wants_balance_ = true;
  bool has_been_whole_ = false;
  /// Since when fewer nodes than the scale has could work.
  std::optional<clock::time_point> short_since_;

  /// The compute nodes that the host has been asked to keep, and those that it has.
  std::vector<node_id> wanted_nodes_;
  std::vector<node_id> hosted_nodes_;
  std::size_t host_requests_ = 0;
  bool is_ready_ = false;

  rest_reason resting_ = rest_reason::none;
  std::uint64_t pause_ = 0;
  /// Control has yet to say that the jobs which this pause lets finish have ended.
  bool is_draining_ = false;
  std::vector<await_cluster> waiters_;
  os::lane host_calls_;
};

}  // namespace sixty
