#pragma once

#include <cstdint>
#include <functional>

#include "actors/host/actor.hpp"
#include "actors/session/activity_recorder.hpp"
#include "actors/session/result_stream.hpp"
#include "messages/protocol/client.hpp"
#include "messages/protocol/control.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

/// A running statement's way to the nodes, to control and to its client.
class job_link {
 public:
  job_link(actor& session, activity_recorder& recorder, std::uint64_t session_number,
           const cluster_shape& shape, std::uint64_t delta_limit)
      : session(session),
        recorder(recorder),
        client(session, session_number),
        shape(shape),
        delta_limit(delta_limit),
        session_number_(session_number) {}

  void begin(job_id id, bool is_detached);
  job_id job() const { return job_; }
  /// Flows for `count` steps, of which this is the first. The job's other statements have others.
  flow_id reserve_steps(std::uint32_t count);
  void retire_steps() { first_live_step_ = next_step_; }
  bool is_retired(std::uint32_t step) const { return step < first_live_step_; }

  void tell_control(control_interface::message message);
  void tell_session(std::uint64_t number, session_interface::message message);
  /// Has every node drop all that it does and holds for the job's steps so far.
  void release_everywhere();

  actor& session;
  activity_recorder& recorder;
  result_stream client;
  /// These two are the running statement's.
  cluster_shape shape;
  std::uint64_t memory = 0;
  /// Where the running query's steps start among those of its request.
  std::size_t first_shown_step = 0;
  /// Its steps' counts would tell of rows that a policy hides.
  bool hides_counts = false;
  /// A write of fewer bytes in all is kept in the catalog, and not in files.
  const std::uint64_t delta_limit;

 private:
  std::uint64_t session_number_;
  job_id job_ = 0;
  std::uint32_t first_live_step_ = 0;
  std::uint32_t next_step_ = 0;
};

}  // namespace sixty
