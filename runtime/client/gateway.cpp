#include "runtime/client/gateway.hpp"

#include "actors/lib/os/tcp_peer.hpp"
#include "messages/protocol/control.hpp"
#include "runtime/bus/key_checker.hpp"

namespace sixty {
namespace {

constexpr std::size_t largest_hello = 4 * kibibyte;
constexpr std::size_t most_clients = 1024;

template <class... Handlers>
struct overloaded : Handlers... {
  using Handlers::operator()...;
};

bool send_reply(socket& router, std::string_view routing_id, shared_bytes packed) {
  return router.send(std::array{frame_of(routing_id), std::move(packed)});
}

bool send_reply(socket& router, std::string_view routing_id, const protocol::reply& reply) {
  return send_reply(router, routing_id, protocol::pack(reply));
}

}  // namespace

gateway::gateway(socket_context& context, address_book& book) : context_(context), book_(book) {}

std::uint16_t gateway::listen(const std::string& endpoint, const key_pair* keys) {
  socket router(context_, socket_kind::router, protocol::largest_request);
  socket& events = router.watch_links(context_);
  listener& added = listeners_.emplace_back(std::move(router), events, keys == nullptr);
  if (keys != nullptr) {
    added.router.serve_curve(*keys, client_domain);
    loop_.every(std::chrono::seconds(2), [this, &added] { close_vanished(added); });
  }
  loop_.watch(added.router, [this, &added] { return receive(added); });
  loop_.watch(added.events, [this, &added] { return close_dropped(added); });
  return added.router.bind(endpoint);
}

bool gateway::close_dropped(listener& from) {
  const auto event = from.events.receive_event();
  if (!event) return false;
  std::vector<std::uint64_t> dropped;
  for (const auto& [routing_id, number] : from.clients) {
    if (event->descriptor >= 0 && clients_.at(number).descriptor == event->descriptor) {
      dropped.push_back(number);
    }
  }
  for (const std::uint64_t number : dropped) close(number);
  return true;
}

void gateway::close_vanished(listener& from) {
  // A connection that has dropped no longer owns its descriptor.
  while (close_dropped(from)) {
  }
  std::vector<std::uint64_t> vanished;
  for (const auto& [routing_id, number] : from.clients) {
    if (os::peer_has_vanished(clients_.at(number).descriptor)) vanished.push_back(number);
  }
  for (const std::uint64_t number : vanished) {
    reply(number,
          refusal{{errc::not_connected, "The session was ended, because its client stopped answering."}});
  }
}

void gateway::close(std::uint64_t number) {
  const client gone = std::move(clients_.extract(number).mapped());
  gone.through->clients.erase(gone.routing_id);
  book_.send<control_interface>(0, close_session{number});
}

bool gateway::receive(listener& from) {
  const auto message = from.router.receive();
  if (!message) return false;
  // A new connection may have the descriptor or the routing id of one that dropped. That event came first.
  while (close_dropped(from)) {
  }
  const std::string_view routing_id = message->frames[0].view;
  const auto fault = attempt([&] {
    if (message->frames.size() != 2) fail(errc::bad_message, "A request is one frame, from a DEALER socket.");
    const auto known = from.clients.find(routing_id);
    if (known == from.clients.end()) {
      greet(from, *message);
    } else if (const client& sender = clients_.at(known->second);
               !sender.is_welcome || sender.descriptor != message->descriptor) {
      fail(errc::bad_message, "Wait for the welcome before sending more.");
    } else {
      serve(known->second, protocol::unpack<protocol::request>(message->frames[1]));
    }
  });
  if (fault) send_reply(from.router, routing_id, refusal{*fault});
  return true;
}

void gateway::greet(listener& from, const received_message& message) {
  const shared_bytes& frame = message.frames[1];
  auto request =
      frame.view.size() <= largest_hello ? protocol::unpack<protocol::request>(frame) : protocol::stop();
  auto* hello = std::get_if<protocol::hello>(&request);
  if (hello == nullptr) fail(errc::login_failed, "A connection starts with hello.");
  if (hello->version != protocol::version) {
    fail(errc::bad_message, "The client speaks version {} of the protocol, and this server version {}.",
         hello->version, protocol::version);
  }
  if (from.clients.size() >= most_clients) {
    fail(errc::past_limit, "The warehouse has {} connections, which is its limit.", most_clients);
  }
  const std::string routing_id(message.frames[0].view);
  clients_[last_client_ += 2] = {&from, routing_id, message.descriptor};
  from.clients[routing_id] = last_client_;
  book_.send<control_interface>(
      0, open_session{last_client_, from.is_owners, hello->user.value_or(""), hello->password.value_or(""),
                      hello->database.value_or(""), hello->application.value_or(""),
                      from.is_owners && hello->watcher.value_or(false), "", false, hello->signed_in});
}

void gateway::serve(std::uint64_t number, protocol::request request) {
  const auto to_session = [&](session_interface::message message) {
    book_.send<session_interface>(number, std::move(message));
  };
  const auto to_control = [&](control_interface::message message) {
    book_.send<control_interface>(0, std::move(message));
  };
  std::visit(
      overloaded{
          [](protocol::hello&) { fail(errc::bad_message, "This connection has said hello already."); },
          [&](protocol::sql& sql) {
            clients_.at(number).takes_batches = sql.as_batches.value_or(false);
            to_session(run_sql{{std::move(sql.text)}, false, sql.plans_as_trees.value_or(false)});
          },
          [&](protocol::script_sql& sql) {
            clients_.at(number).takes_batches = sql.follows.value_or(false);
            to_session(run_sql{.batches = {std::move(sql.text)},
                               .plans_as_trees = sql.plans_as_trees.value_or(false),
                               .script_line = sql.line,
                               .tells_events = sql.follows.value_or(false)});
          },
          [&](protocol::detach& script) { to_session(run_sql{std::move(script.batches), true}); },
          [&](protocol::cancel&) { to_session(abort_job{0, {errc::cancelled, "The job was cancelled."}}); },
          [&](protocol::status&) { to_control(ask_status{number}); },
          [&](protocol::jobs&) { to_control(ask_jobs{number}); },
          [&](protocol::wait& wait) { to_control(await_job{number, wait.job, wait.cancel.value_or(false)}); },
          [&](protocol::metrics&) { to_control(ask_mailboxes{number}); },
          [&](protocol::stop&) { to_control(ask_to_stop{number}); },
          [&](auto& for_session) { to_session(std::move(for_session)); },
      },
      request);
}

void gateway::deliver(envelope mail) {
  loop_.post([this, mail = std::move(mail)]() mutable {
    reply(mail.to.number, std::any_cast<client_interface::message>(std::move(mail.body)));
  });
}

void gateway::reply(std::uint64_t number, client_interface::message message) {
  const auto found = clients_.find(number);
  if (found == clients_.end()) return;
  client& to = found->second;
  to.is_welcome |= std::holds_alternative<welcome>(message);
  const auto* refused = std::get_if<refusal>(&message);
  const bool is_over = !to.is_welcome || (refused != nullptr && refused->error.number == errc::not_connected);
  bool was_sent = false;
  attempt([&] {
    const overloaded packed{
        [&](result_rows& rows) {
          return to.takes_batches ? protocol::pack<protocol::reply>(std::move(rows))
                                  : protocol::pack_values(rows);
        },
        [](auto& other) -> shared_bytes {
          if constexpr (std::is_constructible_v<protocol::reply, decltype(other)>) {
            return protocol::pack<protocol::reply>(std::move(other));
          }
          fail(errc::internal, "A session said what only TDS can carry.");
        },
    };
    was_sent = send_reply(to.through->router, to.routing_id, std::visit(packed, message));
  });
  if (was_sent && !is_over) return;
  // With a reply missing, a result could seem whole when it is not.
  if (!was_sent) {
    send_reply(to.through->router, to.routing_id,
               refusal{{errc::not_connected, "A reply could not be sent, so the session has ended."}});
  }
  close(number);
}

}  // namespace sixty
