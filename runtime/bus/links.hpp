#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "messages/plan/reports.hpp"
#include "runtime/bus/bus_frame.hpp"
#include "runtime/bus/socket_loop.hpp"

namespace sixty {

struct link_settings {
  node_id self = 0;
  std::uint64_t incarnation = 0;
  std::function<std::string(node_id)> endpoint_of;
  /// Called on the loop's thread, again and again, for a peer that says nothing.
  std::function<void(node_id)> on_silence;
  /// Required for TCP.
  std::optional<key_pair> cluster_keys;
  /// No control node is heard until `follow` names one.
  bool is_told_its_control = false;
};

/// One process's links to others. ZeroMQ reconnects silently and resends nothing, so each frame is
/// numbered, and each link carries two frames a second: a gap, a restart or a silence takes the link down.
class links {
 public:
  /// Both callbacks run on the loop's thread.
  links(socket_context& context, socket_loop& loop, link_settings settings,
        std::function<void(envelope)> on_mail, std::function<void(link_changed)> on_change);

  /// From any thread. A compute process keeps its link to control, whatever these are.
  void keep(std::vector<node_id> peers);
  /// From any thread. Mail for a peer that is not there yet waits for it, and that for any other is dropped.
  void send(node_id to, const envelope* mail);
  /// For a peer that is known to be dead, sooner than its silence would show.
  void drop(node_id dead);
  /// From any thread. Only that run of a control node is heard from now on.
  void follow(const std::string& endpoint, std::uint64_t incarnation);

 private:
  struct peer {
    explicit peer(socket outbound) : outbound(std::move(outbound)) {}

    std::mutex mutex;
    socket outbound;
    std::uint64_t sent = 0;

    std::atomic<std::uint64_t> incarnation = 0;

    // For the loop's thread alone.
    bool is_up = false;
    std::uint64_t next_sequence = 0;
    std::uint64_t dead_incarnation = 0;
    int silent_ticks = 0;
  };

  socket connect(const std::string& endpoint);
  bool receive();
  void tick();
  std::shared_ptr<peer> find(node_id id) const;
  void set_up(node_id id, peer& link, bool is_up);

  socket_context& context_;
  socket_loop& loop_;
  link_settings settings_;

  std::function<void(envelope)> on_mail_;
  std::function<void(link_changed)> on_change_;
  /// For the loop's thread alone.
  std::uint64_t followed_ = 0;
  socket inbound_;
  mutable std::shared_mutex mutex_;
  std::map<node_id, std::shared_ptr<peer>> peers_;
};

}  // namespace sixty
