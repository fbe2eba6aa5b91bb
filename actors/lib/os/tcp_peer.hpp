#pragma once

// Noticing a TCP peer whose machine has gone without closing the connection.
namespace sixty::os {

/// How the kernel probes a connection on which nothing is sent.
inline constexpr int keepalive_idle_seconds = 10;
inline constexpr int keepalive_interval_seconds = 5;
inline constexpr int keepalive_probes = 3;

/// Whether the peer has stopped acknowledging what is sent to it, which keeps the kernel from probing, and
/// which it would bear for 15 minutes. False for anything but a TCP socket.
///
/// TCP_USER_TIMEOUT would also cut off a client that is there, and merely slow to read its rows.
bool peer_has_vanished(int descriptor);

}  // namespace sixty::os
