#pragma once

#include <string>
#include <variant>

#include "messages/base/fields.hpp"
#include "messages/plan/flow.hpp"
#include "messages/protocol/address.hpp"

namespace sixty {

/// A DMS takes chunks for this load. The door itself tells the session `flow_opened`, so that no loader can
/// knock before the door knows its ticket.
struct admit_ticket {
  flow_id flow;
  std::string ticket;
  SIXTY_FIELDS(flow, ticket)
};

/// The load has closed or failed.
struct revoke_ticket {
  flow_id flow;
  SIXTY_FIELDS(flow)
};

/// The sockets on which a process takes chunks. It is not an actor, but it has an address for each compute
/// node of the process, whose number is that node's.
struct door_interface {
  static constexpr role kind = role::door;
  using message = std::variant<admit_ticket, revoke_ticket>;
};

}  // namespace sixty
