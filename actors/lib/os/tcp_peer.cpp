#include "actors/lib/os/tcp_peer.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace sixty::os {

bool peer_has_vanished(int descriptor) {
  constexpr unsigned silence_ms =
      1000 * (keepalive_idle_seconds + keepalive_probes * keepalive_interval_seconds);
  tcp_info facts{};
  socklen_t size = sizeof(facts);
  if (::getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &facts, &size) != 0) return false;
  // A peer with no room is probed ever more seldom, so its silence means nothing until probes go unanswered.
  const bool is_unanswered = facts.tcpi_retransmits >= 2 || facts.tcpi_probes >= 2;
  return is_unanswered && facts.tcpi_last_ack_recv >= silence_ms;
}

}  // namespace sixty::os
