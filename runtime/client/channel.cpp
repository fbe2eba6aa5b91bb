#include "runtime/client/channel.hpp"

#include "messages/base/error.hpp"

namespace sixty {

channel::channel(socket_context& context, const std::string& endpoint, const std::string& server_key,
                 std::string peer)
    : dealer_(context, socket_kind::dealer, 2 * gibibyte - 1),
      events_(&dealer_.watch_links(context)),
      peer_(std::move(peer)) {
  if (!server_key.empty()) dealer_.use_curve(key_pair::generate(), server_key);
  dealer_.connect_once(endpoint);
}

std::optional<shared_bytes> channel::receive() {
  if (!ending_) ending_ = events_->receive_event();
  if (auto message = dealer_.receive()) {
    has_heard_ = true;
    return std::move(message->frames.at(0));
  }
  if (!ending_) return std::nullopt;
  if (has_heard_) fail(errc::not_connected, "The connection to {} was lost.", peer_);
  if (ending_->was_refused) {
    fail(errc::not_connected,
         "Cannot make a secure connection to {}. Check the server key, which `sixty status` prints there.",
         peer_);
  }
  fail(errc::not_connected,
       "Cannot connect to {}. Check that it is running, and that its port can be reached.", peer_);
}

}  // namespace sixty
