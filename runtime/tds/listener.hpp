#pragma once

#include <map>
#include <thread>

#include "actors/host/mailbox.hpp"
#include "runtime/tds/conversation.hpp"

namespace sixty::tds {

struct listener_settings {
  std::string host;
  /// Or 0 for any.
  std::uint16_t port = 0;
  bool takes_any_port_if_busy = false;
  fs::path certificate;
  fs::path key;
};

/// The control node's TDS port. Each connection has a thread, and an even number; ZeroMQ's clients have odd
/// ones.
class listener {
 public:
  /// Takes its port at once, and answers from `start` on.
  listener(const listener_settings& settings, address_book& book);
  ~listener() { stop(); }

  std::uint16_t port() const;
  void start();
  /// Closes every connection.
  void stop();
  static bool has_client(std::uint64_t number) { return number % 2 == 0; }
  /// From any thread.
  void deliver(envelope mail);

 private:
  struct client {
    std::unique_ptr<conversation> talk;
    clock::time_point connected = clock::now();
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void accept_one();
  void sweep();

  address_book& book_;
  tls_identity identity_;
  os::file socket_;
  std::mutex mutex_;
  std::map<std::uint64_t, client> clients_;
  std::uint64_t last_client_ = 0;
  std::jthread acceptor_;
};

}  // namespace sixty::tds
