#pragma once

#include <memory>

#include "runtime/client/gateway.hpp"
#include "runtime/console/console.hpp"
#include "runtime/tds/listener.hpp"
#include "runtime/topology/process_layout.hpp"

namespace sixty {

/// The control node's ways in for clients: the gateway, and outside a command the console and TDS.
class client_listeners {
 public:
  /// Takes its ports at once, and answers from `start` on.
  client_listeners(const process_layout& layout, socket_context& context, address_book& book,
                   const key_pair& server_keys, std::function<std::string()> standby);

  void start();
  /// Closes every connection. Mail for a client may still be delivered, and is dropped.
  void stop();
  /// From any thread.
  void deliver(envelope mail);
  const warehouse_endpoints& endpoints() const { return endpoints_; }

 private:
  void open_client_port(const key_pair& server_keys);
  /// The certificate and key of TDS and the console, which are made if none is configured.
  std::pair<fs::path, fs::path> identity() const;
  void open_console(socket_context& context, std::function<std::string()> standby);
  void open_tds(address_book& book);

  const process_layout& layout_;
  warehouse_endpoints endpoints_;
  gateway gateway_;
  std::unique_ptr<web_console> console_;
  std::unique_ptr<tds::listener> tds_;
};

}  // namespace sixty
