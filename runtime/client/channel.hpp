#pragma once

#include <array>
#include <optional>
#include <string>

#include "runtime/bus/socket.hpp"

namespace sixty {

/// A client's connection to one socket of a warehouse. It never reconnects, since whatever was under way is
/// lost.
class channel {
 public:
  /// `peer` names the other end in errors. With a `server_key`, the link is encrypted and the server has to
  /// prove it.
  channel(socket_context& context, const std::string& endpoint, const std::string& server_key,
          std::string peer);

  void send(std::span<const shared_bytes> frames) { dealer_.send(frames); }
  /// Does not wait. Throws once the connection has failed and all that came before has been read.
  std::optional<shared_bytes> receive();
  /// What to wait on.
  std::array<socket*, 2> sockets() { return {&dealer_, events_}; }

 private:
  socket dealer_;
  socket* events_;
  std::string peer_;
  bool has_heard_ = false;
  std::optional<link_event> ending_;
};

}  // namespace sixty
