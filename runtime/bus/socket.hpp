#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/base/bytes.hpp"

// ZeroMQ, with the options that its defaults get wrong for us. No other file includes it.
namespace zmq {
class context_t;
class socket_t;
}  // namespace zmq

namespace sixty {

/// Z85 text, 40 characters each.
struct key_pair {
  std::string public_key;
  std::string secret_key;

  static key_pair generate();
  /// Nothing if the text is not a key.
  static std::optional<key_pair> from_secret(const std::string& secret_key);
};

bool is_curve_key(const std::string& text);
/// The 32 bytes that a key spells, or none if it is not a key.
std::string curve_key_bytes(const std::string& text);

/// Must outlive its sockets.
class socket_context {
 public:
  socket_context();
  ~socket_context();

 private:
  friend class socket;
  std::unique_ptr<zmq::context_t> context_;
};

enum class socket_kind : std::uint8_t { push, pull, router, dealer, reply, pair };

struct received_message {
  std::vector<shared_bytes> frames;
  /// Of the connection that it came on, as link events give it, or -1.
  int descriptor = -1;
};

struct link_event {
  /// The peer was there, and the security handshake failed.
  bool was_refused = false;
  int descriptor = -1;
};

/// For one thread at a time. Nothing blocks, and closing drops whatever is unsent.
class socket {
 public:
  /// A larger frame closes its connection.
  socket(socket_context& context, socket_kind kind, std::uint64_t largest_frame);
  socket(socket&& other) noexcept;
  ~socket();

  /// Encrypts, and has the ZAP handler judge each client under `domain`. Without a handler none is let in.
  void serve_curve(const key_pair& keys, const std::string& domain);
  void use_curve(const key_pair& own_keys, const std::string& server_key);
  /// Gives the TCP port, if it is one.
  std::uint16_t bind(const std::string& endpoint);
  /// Connects again whenever the connection fails or ends.
  void connect(const std::string& endpoint);
  void connect_once(const std::string& endpoint);
  /// A socket, owned by this one, that receives an event whenever a connection of this one fails or ends.
  socket& watch_links(socket_context& context);

  /// False if the peer is unknown or its queue is full. The frames are not copied.
  bool send(std::span<const shared_bytes> frames);
  bool send(shared_bytes frame) { return send(std::span(&frame, 1)); }
  std::optional<received_message> receive();
  std::optional<link_event> receive_event();

 private:
  friend void wait_for_any(std::span<socket* const>, const class waker*,
                           std::optional<std::chrono::milliseconds>);
  std::unique_ptr<zmq::socket_t> socket_;
  std::unique_ptr<socket> watcher_;
};

/// Lets any thread end another's wait_for_any.
class waker {
 public:
  waker();
  void wake() const;

 private:
  friend void wait_for_any(std::span<socket* const>, const waker*, std::optional<std::chrono::milliseconds>);
  os::file counter_;
};

/// Returns once a socket can be read, the waker has been woken, a signal has come or the time is up.
void wait_for_any(std::span<socket* const> sockets, const waker* wake,
                  std::optional<std::chrono::milliseconds> timeout);

shared_bytes frame_of(std::string_view text);
/// Port 0 takes a free one. A host name is resolved here, since ZeroMQ binds only to addresses.
std::string tcp_endpoint(const std::string& host, std::uint16_t port);

}  // namespace sixty
