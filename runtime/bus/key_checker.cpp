#include "runtime/bus/key_checker.hpp"

#include "actors/lib/os/log.hpp"
#include "actors/lib/os/secrets.hpp"

namespace sixty {

key_checker::key_checker(socket_context& context, socket_loop& loop,
                         const std::optional<key_pair>& cluster_keys, std::string node)
    : requests_(context, socket_kind::reply, kibibyte),
      cluster_key_(cluster_keys ? curve_key_bytes(cluster_keys->public_key) : ""),
      node_(std::move(node)) {
  requests_.bind("inproc://zeromq.zap.01");
  loop.watch(requests_, [this] { return answer(); });
}

bool key_checker::answer() {
  const auto request = requests_.receive();
  if (!request) return false;
  // Version, request id, domain, address, routing id, mechanism, key.
  const auto& frames = request->frames;
  const bool is_curve = frames.size() == 7 && frames[5].view == "CURVE";
  const bool admitted =
      is_curve && (frames[2].view == client_domain || os::same_secret(frames[6].view, cluster_key_));
  if (!admitted && clock::now() - last_logged_ > std::chrono::seconds(10)) {
    last_logged_ = clock::now();
    os::log(os::log_level::warning, node_, 0,
            fmt::format("Refused a link from {}, which lacks the cluster's key.", frames.at(3).view));
  }
  const shared_bytes nothing = frame_of("");
  requests_.send(
      std::vector{frames.at(0), frames.at(1), frame_of(admitted ? "200" : "400"), nothing, nothing, nothing});
  return true;
}

}  // namespace sixty
