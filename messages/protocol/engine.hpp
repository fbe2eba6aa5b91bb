#pragma once

#include <variant>

#include "messages/plan/flow.hpp"
#include "messages/plan/step.hpp"
#include "messages/plan/sweep.hpp"
#include "messages/protocol/address.hpp"

namespace sixty {

/// Runs a step whose moved inputs are whole. Its rows go to this node's DMS, or to the session as
/// `returned_rows`.
struct run_step {
  flow_id flow;
  step work;
  SIXTY_FIELDS(flow, work)
};

/// Credit for one more batch of the step.
struct rows_taken {
  flow_id flow;
  SIXTY_FIELDS(flow)
};

/// Runs steps. Its number is its node's.
struct engine_interface {
  static constexpr role kind = role::engine;
  using message = std::variant<run_step, rows_taken, segment_piece, sweep, release_job>;
};

}  // namespace sixty
