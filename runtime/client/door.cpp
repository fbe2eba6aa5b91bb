#include "runtime/client/door.hpp"

#include "actors/lib/os/secrets.hpp"
#include "messages/protocol/session.hpp"
#include "runtime/bus/key_checker.hpp"

namespace sixty {
namespace {

constexpr std::size_t largest_header = 64 * kibibyte;

void answer(socket& router, const shared_bytes& routing_id, const protocol::door_reply& reply) {
  router.send(std::array{routing_id, protocol::pack(reply)});
}

}  // namespace

std::uint16_t door::listen(const std::string& endpoint, const key_pair* keys) {
  socket& router = routers_.emplace_back(context_, socket_kind::router, max_chunk_size + kibibyte);
  if (keys != nullptr) router.serve_curve(*keys, client_domain);
  loop_.watch(router, [this, &router] { return receive(router); });
  return router.bind(endpoint);
}

bool door::receive(socket& router) {
  const auto message = router.receive();
  if (!message) return false;
  loop_.run_posted();  // The ticket may have been revoked before this was sent.
  if (const auto fault = attempt([&] { admit(router, *message); })) {
    answer(router, message->frames[0], refusal{*fault});
  }
  return true;
}

void door::admit(socket& router, const received_message& message) {
  const auto& frames = message.frames;
  if (frames.size() < 2 || frames[1].view.size() > largest_header) {
    fail(errc::bad_message, "This socket takes only a load's chunks.");
  }
  auto request = protocol::unpack<protocol::door_request>(frames[1]);
  const auto [ticket, dms] =
      std::visit([](const auto& each) { return std::pair(each.ticket, each.dms); }, request);
  const auto flow = load_with(dms, ticket);
  if (!flow) fail(errc::login_failed, "Node {} has no load with that ticket.", dms);

  if (const auto* offer = std::get_if<protocol::offer>(&request)) {
    book_.send<dms_interface>(dms, offer_chunk{*flow, std::min(offer->bytes, max_chunk_size)});
  } else if (auto* chunk = std::get_if<protocol::chunk>(&request)) {
    if (frames.size() != 3 || frames[2].view.size() <= byte_buffer::slack) {
      fail(errc::bad_message, "A chunk lacks its text.");
    }
    shared_bytes text = frames[2];
    text.view.remove_suffix(byte_buffer::slack);
    book_.send<dms_interface>(dms, text_chunk{*flow, std::move(chunk->header), std::move(text)});
  } else {
    std::erase_if(loaders_,
                  [&](const auto& each) { return !load_with(each.first.second, each.second.ticket); });
    loaders_[{flow->job, dms}] = {&router, frames[0], ticket};
    answer(router, frames[0], protocol::door_open());
  }
}

std::optional<flow_id> door::load_with(node_id dms, std::string_view ticket) const {
  for (const auto& [load, live] : tickets_) {
    if (load.first == dms && os::same_secret(ticket, live)) return load.second;
  }
  return std::nullopt;
}

void door::on(node_id dms, const admit_ticket& admitted) {
  tickets_[{dms, admitted.flow}] = admitted.ticket;
  book_.send<session_interface>(admitted.flow.session, flow_opened{admitted.flow});
}

void door::deliver(envelope mail) {
  loop_.post([this, mail = std::move(mail)] {
    if (mail.to.kind == role::door) {
      return std::visit([&](const auto& message) { on(mail.to.number, message); },
                        std::any_cast<const door_interface::message&>(mail.body));
    }
    std::visit(
        [&](const auto& message) {
          if constexpr (requires { message.dms; }) {
            const auto found = loaders_.find({mail.to.number, message.dms});
            if (found != loaders_.end()) answer(*found->second.router, found->second.routing_id, message);
          }
        },
        std::any_cast<const loader_interface::message&>(mail.body));
  });
}

}  // namespace sixty
