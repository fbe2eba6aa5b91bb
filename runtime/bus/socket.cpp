#include "runtime/bus/socket.hpp"

#include <netdb.h>
#include <sys/eventfd.h>
#include <zmq.hpp>

#include <array>
#include <atomic>
#include <limits>

#include "actors/lib/os/tcp_peer.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr std::size_t key_size = 40;
constexpr std::size_t most_frames = 8;
/// Credit bounds the queues in bytes. This only stops a dead peer's queue from growing for ever.
constexpr int longest_queue = 1'000'000;
/// Debian's header hides this option as a draft, but its library has it.
constexpr int zap_enforce_domain = 93;
/// Below this, copying is cheaper than sharing.
constexpr std::size_t largest_copied = 1024;

zmq::message_t message_of(const shared_bytes& frame) {
  if (frame.view.size() <= largest_copied) return {frame.view.data(), frame.view.size()};
  return {const_cast<char*>(frame.view.data()), frame.view.size(),
          [](void* /*data*/, void* owner) { delete static_cast<std::shared_ptr<const void>*>(owner); },
          new std::shared_ptr<const void>(frame.owner)};
}

}  // namespace

key_pair key_pair::generate() {
  std::array<char, key_size + 1> public_key{};
  std::array<char, key_size + 1> secret_key{};
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) {
    fail(errc::internal, "ZeroMQ was built without CURVE.");
  }
  return {public_key.data(), secret_key.data()};
}

std::optional<key_pair> key_pair::from_secret(const std::string& secret_key) {
  std::array<char, key_size + 1> public_key{};
  if (!is_curve_key(secret_key) || zmq_curve_public(public_key.data(), secret_key.c_str()) != 0) {
    return std::nullopt;
  }
  return key_pair{public_key.data(), secret_key};
}

bool is_curve_key(const std::string& text) { return !curve_key_bytes(text).empty(); }

std::string curve_key_bytes(const std::string& text) {
  std::array<std::uint8_t, key_size / 5 * 4> bytes{};
  if (text.size() != key_size || text.find('\0') != std::string::npos ||
      zmq_z85_decode(bytes.data(), text.c_str()) == nullptr) {
    return "";
  }
  return {bytes.begin(), bytes.end()};
}

socket_context::socket_context() : context_(std::make_unique<zmq::context_t>()) {}
socket_context::~socket_context() = default;

socket::socket(socket_context& context, socket_kind kind, std::uint64_t largest_frame) {
  constexpr std::array types{ZMQ_PUSH, ZMQ_PULL, ZMQ_ROUTER, ZMQ_DEALER, ZMQ_REP, ZMQ_PAIR};
  socket_ = std::make_unique<zmq::socket_t>(*context.context_, types.at(static_cast<std::size_t>(kind)));
  socket_->set(zmq::sockopt::linger, 0);
  socket_->set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(largest_frame));
  socket_->set(zmq::sockopt::sndhwm, longest_queue);
  socket_->set(zmq::sockopt::backlog, 1024);
  socket_->set(zmq::sockopt::reconnect_ivl, 10);
  socket_->set(zmq::sockopt::reconnect_ivl_max, 250);
  // ZeroMQ's own heartbeats would trip on backpressure.
  socket_->set(zmq::sockopt::tcp_keepalive, 1);
  socket_->set(zmq::sockopt::tcp_keepalive_idle, os::keepalive_idle_seconds);
  socket_->set(zmq::sockopt::tcp_keepalive_intvl, os::keepalive_interval_seconds);
  socket_->set(zmq::sockopt::tcp_keepalive_cnt, os::keepalive_probes);
  if (kind != socket_kind::router) return;
  socket_->set(zmq::sockopt::router_mandatory, true);
  socket_->set(zmq::sockopt::rcvhwm, 8);  // Its peers are clients, which credit may not hold back.
}

socket::socket(socket&& other) noexcept = default;
socket::~socket() {
  // An event with no watcher to take it would block ZeroMQ's own thread for good.
  if (watcher_) zmq_socket_monitor(socket_->handle(), nullptr, 0);
}

void socket::serve_curve(const key_pair& keys, const std::string& domain) {
  const int enforce = 1;
  socket_->set(zmq::sockopt::curve_server, true);
  socket_->set(zmq::sockopt::curve_secretkey, keys.secret_key);
  socket_->set(zmq::sockopt::zap_domain, domain);
  if (zmq_setsockopt(socket_->handle(), zap_enforce_domain, &enforce, sizeof(enforce)) != 0) {
    throw zmq::error_t();
  }
}

void socket::use_curve(const key_pair& own_keys, const std::string& server_key) {
  socket_->set(zmq::sockopt::curve_serverkey, server_key);
  socket_->set(zmq::sockopt::curve_publickey, own_keys.public_key);
  socket_->set(zmq::sockopt::curve_secretkey, own_keys.secret_key);
}

std::uint16_t socket::bind(const std::string& endpoint) {
  const bool is_tcp = endpoint.starts_with("tcp://");
  socket_->set(zmq::sockopt::ipv6, endpoint.starts_with("tcp://["));
  if (zmq_bind(socket_->handle(), endpoint.c_str()) != 0) {
    fail(errc::bad_config, "Cannot listen on {}: {}.{}", endpoint, zmq_strerror(errno),
         errno == EADDRINUSE
             ? " Stop what uses the port, set another in the topology, or start with --any-ports."
             : "");
  }
  const std::string bound = socket_->get(zmq::sockopt::last_endpoint);
  return is_tcp ? std::stoi(bound.substr(bound.rfind(':') + 1)) : 0;
}

void socket::connect(const std::string& endpoint) {
  socket_->set(zmq::sockopt::ipv6, endpoint.starts_with("tcp://["));
  socket_->connect(endpoint);
}

void socket::connect_once(const std::string& endpoint) {
  // ZeroMQ 4.3's own switch, an interval of -1 or 0, closes the endpoint when the connection ends, and that
  // drops the messages that have come but are unread. So the retry is put off for 25 days instead.
  socket_->set(zmq::sockopt::reconnect_ivl, std::numeric_limits<int>::max());
  socket_->set(zmq::sockopt::reconnect_ivl_max, 0);
  connect(endpoint);
}

socket& socket::watch_links(socket_context& context) {
  static std::atomic<std::uint64_t> watches = 0;
  const std::string endpoint = fmt::format("inproc://links-{}", ++watches);
  const int events = ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED |
                     ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                     ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
  if (zmq_socket_monitor(socket_->handle(), endpoint.c_str(), events) != 0) throw zmq::error_t();
  watcher_ = std::make_unique<socket>(context, socket_kind::pair, kibibyte);
  watcher_->socket_->set(zmq::sockopt::rcvhwm, 0);  // A full queue would block ZeroMQ's own thread.
  watcher_->connect(endpoint);
  return *watcher_;
}

bool socket::send(std::span<const shared_bytes> frames) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    zmq::message_t message = message_of(frames[i]);
    const int flags = ZMQ_DONTWAIT | (i + 1 < frames.size() ? ZMQ_SNDMORE : 0);
    while (zmq_msg_send(message.handle(), socket_->handle(), flags) < 0) {
      if (errno != EINTR) return false;
    }
  }
  return true;
}

std::optional<received_message> socket::receive() {
  received_message received;
  for (bool more = true; more;) {
    auto frame = std::make_shared<zmq::message_t>();
    if (zmq_msg_recv(frame->handle(), socket_->handle(), ZMQ_DONTWAIT) < 0) {
      if (errno == EINTR) continue;
      return std::nullopt;
    }
    more = frame->more();
    if (!more) received.descriptor = zmq_msg_get(frame->handle(), ZMQ_SRCFD);
    if (received.frames.size() < most_frames) received.frames.push_back({frame->to_string_view(), frame});
  }
  return received;
}

std::optional<link_event> socket::receive_event() {
  const auto message = receive();
  if (!message) return std::nullopt;
  const char* bytes = message->frames.at(0).view.data();
  const auto event = load<std::uint16_t>(bytes);
  return link_event{event != ZMQ_EVENT_DISCONNECTED && event != ZMQ_EVENT_CONNECT_RETRIED,
                    event == ZMQ_EVENT_DISCONNECTED ? load<std::int32_t>(bytes + sizeof(event)) : -1};
}

waker::waker() : counter_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event counter") {
  if (counter_.descriptor() < 0) counter_.fail_to("make");
}

void waker::wake() const { ::eventfd_write(counter_.descriptor(), 1); }

void wait_for_any(std::span<socket* const> sockets, const waker* wake,
                  std::optional<std::chrono::milliseconds> timeout) {
  std::vector<zmq_pollitem_t> items;
  for (const socket* each : sockets) items.push_back({each->socket_->handle(), 0, ZMQ_POLLIN, 0});
  if (wake != nullptr) items.push_back({nullptr, wake->counter_.descriptor(), ZMQ_POLLIN, 0});
  zmq_poll(items.data(), static_cast<int>(items.size()), timeout ? std::max<long>(timeout->count(), 0) : -1);
  if (eventfd_t count = 0; wake != nullptr && items.back().revents != 0) {
    ::eventfd_read(wake->counter_.descriptor(), &count);
  }
}

shared_bytes frame_of(std::string_view text) {
  auto owner = std::make_shared<const std::string>(text);
  return {*owner, owner};
}

std::string tcp_endpoint(const std::string& host, std::uint16_t port) {
  const std::string name = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  // Names are taken as IPv4, so that both ends choose the same address.
  const addrinfo wanted{.ai_family = host.starts_with('[') ? AF_INET6 : AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int fault = ::getaddrinfo(name.c_str(), nullptr, &wanted, &found); fault != 0) {
    fail(errc::not_connected, "Cannot find the host '{}': {}.", host, ::gai_strerror(fault));
  }
  std::array<char, NI_MAXHOST> number{};
  ::getnameinfo(found->ai_addr, found->ai_addrlen, number.data(), number.size(), nullptr, 0, NI_NUMERICHOST);
  ::freeaddrinfo(found);
  return fmt::format(fmt::runtime(host.starts_with('[') ? "tcp://[{}]:{}" : "tcp://{}:{}"), number.data(),
                     port == 0 ? "*" : std::to_string(port));
}

}  // namespace sixty
