#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "actors/host/address_book.hpp"
#include "messages/protocol/door.hpp"
#include "runtime/bus/socket_loop.hpp"
#include "runtime/client/protocol.hpp"

namespace sixty {

/// A process's sockets for loaders, which never join the bus. It takes nothing but offers and chunks that
/// have a live ticket, hands them to the DMS that the ticket is for, and passes that DMS's answers back.
class door {
 public:
  door(socket_context& context, socket_loop& loop, address_book& book)
      : context_(context), loop_(loop), book_(book) {}

  /// For before the loop starts.
  std::uint16_t listen(const std::string& endpoint, const key_pair* keys);
  /// Mail for a loader, or for the door itself. Any thread may call it.
  void deliver(envelope mail);

 private:
  struct loader {
    socket* router = nullptr;
    shared_bytes routing_id;
    std::string ticket;
  };

  bool receive(socket& router);
  void admit(socket& router, const received_message& message);
  std::optional<flow_id> load_with(node_id dms, std::string_view ticket) const;
  void on(node_id dms, const admit_ticket& admitted);
  void on(node_id dms, const revoke_ticket& revoked) { tickets_.erase({dms, revoked.flow}); }

  socket_context& context_;
  socket_loop& loop_;
  address_book& book_;
  std::list<socket> routers_;
  std::map<std::pair<job_id, node_id>, loader> loaders_;
  /// By DMS and load. Like the rest, they are touched only on the loop's thread.
  std::map<std::pair<node_id, flow_id>, std::string> tickets_;
};

}  // namespace sixty
