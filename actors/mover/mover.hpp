#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

#include "actors/host/actor.hpp"
#include "actors/mover/garbage_tracker.hpp"
#include "messages/protocol/mover.hpp"

namespace sixty {

struct mover_settings {
  std::uint64_t delta_limit = 0;
  /// Inside one command, where it starts at once and tends only the tables that the command changes.
  bool is_embedded = false;
};

/// Keeps the tuple mover's session at work, on one table at a time, and tells the catalog when files can go.
/// Its invariants are in messages/protocol/mover.hpp.
class mover_actor : public actor_of<mover_interface, mover_actor> {
 public:
  mover_actor(actor_context context, mover_settings settings, snapshot_ptr latest);

  void on(new_snapshot&& news);
  void on(horizon now);
  void on(job_released&& released);
  void on(session_released released);
  void on(const nodes_changed& nodes);
  void on(ask_if_idle question);

 private:
  void collect_garbage_if_due(horizon now);
  void queue_table(object_id id);
  void queue_every_table();
  void plan_tidying(std::chrono::milliseconds delay);
  bool needs_tidying(const table_version& table) const;
  void start_tidying();
  void end_tidying(const job_ended& ended);

  mover_settings settings_;
  snapshot_ptr latest_;
  nodes_changed nodes_;
  garbage_tracker garbage_;
  /// The tables that it has yet to look at, in turn, and the one that it is at.
  std::deque<object_id> untidy_;
  object_id tidying_ = 0;
  /// Held from when tidying is due until it has finished, so that the mover does not seem idle.
  std::optional<receipt> turn_;
};

}  // namespace sixty
