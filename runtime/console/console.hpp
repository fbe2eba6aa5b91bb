#pragma once

#include <memory>

#include "actors/lib/os/file.hpp"
#include "runtime/client/connection.hpp"

namespace sixty {

struct console_settings {
  std::string host;
  /// Or 0 for any.
  std::uint16_t port = 0;
  bool takes_any_port_if_busy = false;
  /// Whoever has it is the administrator.
  std::string token;
  /// Good for nothing but GET /metrics.
  std::string metrics_token;
  /// For TLS, which it speaks unless its host is loopback.
  fs::path certificate;
  fs::path key;
  /// For results and uploads. It is emptied at the start.
  fs::path scratch;
  /// The machine of a control node that is standing by, or empty.
  std::function<std::string()> standby;
};

/// Serves the web console and /metrics. It is a client like any other.
class web_console {
 public:
  /// Takes its port at once, and answers from `start` on.
  web_console(socket_context& context, warehouse_route route, console_settings settings);
  /// Cancels what it is running.
  ~web_console();

  void start();
  /// With the token.
  std::string link() const;

 private:
  class server;
  std::unique_ptr<server> server_;
};

/// The console's address, which is no secret.
inline std::string without_token(const std::string& link) { return link.substr(0, link.find('?')); }

}  // namespace sixty
