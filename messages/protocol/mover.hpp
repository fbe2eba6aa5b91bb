// The mover tidies tables and has garbage deleted. It learns of commits, jobs and nodes from control alone,
// so it learns of them in control's order, though later.
//
// 1. A removed segment stays while a statement's snapshot can read it. It goes once a `horizon` has reached
//    the commit that removed it. Control gives out only its latest snapshot, so a horizon never moves back,
//    and an old one only keeps files for longer.
// 2. A file that no commit lists stays while a job can commit it. A sweep spares the files of every job from
//    `first_live_job` on, and those that sessions hold. What a job leaves to its session comes in the same
//    message as the first horizon that is past the job.
// 3. Each time that the nodes become ready, they are swept again, since one may have missed a sweep.
// 4. One table is tidied at a time: a `tidy_table` is sent only after the last one's `job_released`.
// 5. From a commit until its table is tidy, some mailbox is always above depth 0: control's until it has
//    passed the commit on, and then the mover's. An embedded command waits for that before it exits.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/protocol/control.hpp"

namespace sixty {

/// The session that runs the mover's statements. No client has this number.
inline constexpr std::uint64_t mover_session = std::uint64_t{1} << 62;

/// What running jobs may still need.
struct horizon {
  /// No statement reads an older snapshot.
  std::uint64_t oldest_commit = 0;
  /// All jobs before this one have ended.
  job_id first_live_job = 0;
  /// No job from this one on has begun.
  job_id next_job = 0;
  SIXTY_FIELDS(oldest_commit, first_live_job, next_job)
};

struct job_released {
  std::uint64_t session = 0;
  job_ended ended;
  horizon now;
  SIXTY_FIELDS(session, ended, now)
};

struct session_released {
  std::uint64_t session = 0;
  horizon now;
  SIXTY_FIELDS(session, now)
};

/// From control's latest `cluster_state`.
struct nodes_changed {
  cluster_shape shape;
  bool is_ready = false;
  bool is_resting = false;
  horizon now;
  SIXTY_FIELDS(shape, is_ready, is_resting, now)
};

/// Upkeep and garbage. It runs beside control, and its number is 0.
struct mover_interface {
  static constexpr role kind = role::mover;
  using message =
      std::variant<new_snapshot, horizon, job_released, session_released, nodes_changed, ask_if_idle>;
};

}  // namespace sixty
