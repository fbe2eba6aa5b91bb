// The history actor knows what is running and what has run. It shares a process with control and the
// sessions, where mail is in its mailbox as soon as it is sent, and these invariants rest on that.
//
// 1. A session sends its news before it asks for the activity, so it sees its own requests.
// 2. A session sends its news before it tells its client that a job is done, so the client's other sessions
// see
//    that job's requests too.
// 3. Control passes on each commit, and each request that it has numbered, before it opens a later statement.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/plan/activity.hpp"
#include "messages/protocol/control.hpp"

namespace sixty {

/// All that has changed in one turn of a session. Each record replaces the one with its id.
struct activity_news {
  /// Null if it has not changed.
  session_ptr session;
  std::vector<request_ptr> requests;
  SIXTY_FIELDS(session, requests)
};

/// From control's latest `cluster_state`.
struct nodes_described {
  std::vector<node_status> nodes;
  SIXTY_FIELDS(nodes)
};

/// The reply is `activity_report`. A session's question replaces any of its own that is still waiting.
struct ask_activity {
  std::uint64_t session = 0;
  std::uint64_t ticket = 0;
  activity_parts wanted;
  SIXTY_FIELDS(session, ticket, wanted)
};

/// Sessions, requests and samples of skew. It runs beside control, and its number is 0.
struct history_interface {
  static constexpr role kind = role::history;
  using message = std::variant<activity_news, nodes_described, new_snapshot, ask_activity>;
};

}  // namespace sixty
