#pragma once

#include <functional>

#include "runtime/client/channel.hpp"
#include "runtime/client/protocol.hpp"

namespace sixty {

/// The name of the control node's socket in a data folder.
inline constexpr std::string_view client_socket_name = "client.sock";

/// How to reach a warehouse: through its sockets on this machine, or over TCP.
struct warehouse_route {
  /// An endpoint, less the socket's name. Empty for TCP.
  std::string local_prefix;
  std::string host;
  std::uint16_t port = 0;
  std::string server_key;
};

/// Takes rows in their columns, which is far quicker than a value at a time.
class column_sink {
 public:
  virtual ~column_sink() = default;
  virtual void add_columns(const result_rows& rows) = 0;
};

/// Takes a batch's results as they come.
class result_sink {
 public:
  virtual ~result_sink() = default;
  virtual void begin_result(const std::vector<result_column>& columns) = 0;
  virtual void add_rows(std::vector<protocol::row> rows) = 0;
  /// If there is one, it gets a query's rows instead.
  virtual column_sink* for_columns() { return nullptr; }
  virtual void add_message(std::string text) = 0;
  virtual bool wants_plans_as_trees() const { return false; }
  /// Where the batch starts in its script, if errors are to count lines from there and its effects are
  /// wanted.
  virtual std::optional<std::uint32_t> script_line() const { return std::nullopt; }
  virtual void add_effects(const job_effects& /*effects*/) {}
  /// For one that has a script's line, and takes columns.
  virtual void add_event(const script_event& /*event*/) {}
};

/// A session with a warehouse. Failures of the connection throw; a job's own error is returned.
class connection {
 public:
  connection(socket_context& context, warehouse_route route, protocol::hello login);

  void send(const protocol::request& request);
  /// Nothing if no reply has come. A refusal throws.
  std::optional<protocol::reply> poll();
  /// Waits up to `patience`, or less if a signal comes.
  std::optional<protocol::reply> receive(std::chrono::milliseconds patience);

  /// Sends a request, and waits for the next reply of that type.
  template <class Reply>
  Reply ask(const protocol::request& request,
            std::optional<std::chrono::seconds> deadline = std::chrono::seconds(30)) {
    return std::get<Reply>(ask(request, deadline, [](const protocol::reply& reply) {
      return std::holds_alternative<Reply>(reply);
    }));
  }

  /// Runs a batch. It is cancelled if `wants_cancel`, which is asked several times a second, says so.
  std::optional<error> run(std::string batch, result_sink& results,
                           const std::function<bool()>& wants_cancel = nullptr);

  channel& control() { return control_; }
  socket_context& context() const { return context_; }
  const warehouse_route& route() const { return route_; }

 private:
  protocol::reply ask(const protocol::request& request, std::optional<std::chrono::seconds> deadline,
                      bool (*is_answer)(const protocol::reply&));

  socket_context& context_;
  warehouse_route route_;
  channel control_;
};

}  // namespace sixty
