#pragma once

#include <optional>

#include "runtime/bus/socket_loop.hpp"

namespace sixty {

/// Lets in only a client that proves that it has the cluster's key.
inline const std::string bus_domain = "bus";
/// Lets in any key. The client then has to log in, or show a ticket.
inline const std::string client_domain = "clients";

/// The process's ZAP handler. CURVE alone would admit anyone who knows the server's public key.
class key_checker {
 public:
  key_checker(socket_context& context, socket_loop& loop, const std::optional<key_pair>& cluster_keys,
              std::string node);

 private:
  bool answer();

  socket requests_;
  std::string cluster_key_;
  std::string node_;
  clock::time_point last_logged_;
};

}  // namespace sixty
