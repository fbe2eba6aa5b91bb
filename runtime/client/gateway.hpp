#pragma once

#include <list>
#include <map>

#include "actors/host/address_book.hpp"
#include "runtime/bus/socket_loop.hpp"
#include "runtime/client/protocol.hpp"

namespace sixty {

/// The control node's sockets for clients. It turns their requests into messages for control and their
/// sessions, and the answers into replies. A connection that drops takes its session with it.
class gateway {
 public:
  gateway(socket_context& context, address_book& book);

  /// For before `start`. Clients of a socket without `keys` are the data folder's owner; others have to log
  /// in.
  std::uint16_t listen(const std::string& endpoint, const key_pair* keys);
  void start() { loop_.start(); }
  void stop() { loop_.stop(); }

  /// From any thread.
  void deliver(envelope mail);

 private:
  struct listener {
    socket router;
    socket& events;
    bool is_owners = false;
    /// By routing id.
    std::map<std::string, std::uint64_t, std::less<>> clients;
  };

  struct client {
    listener* through = nullptr;
    std::string routing_id;
    int descriptor = -1;
    bool is_welcome = false;
    bool takes_batches = false;
  };

  bool receive(listener& from);
  bool close_dropped(listener& from);
  void close_vanished(listener& from);
  void greet(listener& from, const received_message& message);
  void serve(std::uint64_t number, protocol::request request);
  void reply(std::uint64_t number, client_interface::message message);
  void close(std::uint64_t number);

  socket_context& context_;
  address_book& book_;

  std::list<listener> listeners_;
  std::map<std::uint64_t, client> clients_;
  /// Odd, since the even numbers are TDS clients'.
  std::uint64_t last_client_ = 1;
  socket_loop loop_{"control"};
};

}  // namespace sixty
