#include "runtime/bus/links.hpp"

#include "actors/common/log.hpp"
#include "actors/common/secrets.hpp"
#include "runtime/bus/key_checker.hpp"

namespace sixty {
namespace {

constexpr std::uint64_t largest_frame = 512 * mebibyte;
/// Ticks rather than time, so that a machine that was suspended does not blame its peers.
constexpr int silent_ticks_allowed = 5;

}  // namespace

links::links(socket_context& context, socket_loop& loop, link_settings settings,
             std::function<void(envelope)> on_mail, std::function<void(link_changed)> on_change)
    : loop_(loop),
      settings_(std::move(settings)),
      incarnation_(load<std::uint64_t>(random_token(sizeof(std::uint64_t)).data())),
      on_mail_(std::move(on_mail)),
      on_change_(std::move(on_change)),
      inbound_(context, socket_kind::pull, largest_frame) {
  const auto& keys = settings_.cluster_keys;
  if (keys) inbound_.serve_curve(*keys, bus_domain);
  inbound_.bind(settings_.endpoints.at(settings_.self));
  for (node_id id = 0; id < settings_.endpoints.size(); ++id) {
    if (id == settings_.self) continue;
    socket outbound(context, socket_kind::push, kibibyte);
    if (keys) outbound.use_curve(*keys, keys->public_key);
    outbound.connect(settings_.endpoints[id]);
    peers_.try_emplace(id, std::move(outbound));
  }
  loop.watch(inbound_, [this] { return receive(); });
  loop.every(std::chrono::seconds(1), [this] { tick(); });
}

void links::send(node_id to, const envelope* mail) {
  byte_buffer frame = pack_bus_frame(mail);
  if (frame.size() > largest_frame) fail(errc::out_of_memory, "A row is too large to pass between nodes.");
  peer& link = peers_.at(to);
  const std::scoped_lock lock(link.mutex);
  stamp_bus_frame(frame, {settings_.self, incarnation_, link.sent++});
  link.outbound.send(share(std::move(frame)));  // If its queue is full, the peer will see the gap.
}

bool links::receive() {
  const auto message = inbound_.receive();
  if (!message) return false;
  auto [stamp, mail] = unpack_bus_frame(message->frames[0]);
  const auto found = peers_.find(stamp.sender);
  if (found == peers_.end() || stamp.incarnation == found->second.dead_incarnation) return true;
  peer& from = found->second;
  const bool is_same_run = from.incarnation.exchange(stamp.incarnation) == stamp.incarnation;
  const bool follows = std::exchange(from.next_sequence, stamp.sequence + 1) == stamp.sequence && is_same_run;
  from.silent_ticks = 0;
  if (!follows) set_up(stamp.sender, false);
  set_up(stamp.sender, true);
  if (mail) on_mail_(std::move(*mail));
  return true;
}

void links::set_up(node_id id, bool is_up) {
  if (std::exchange(peers_.at(id).is_up, is_up) == is_up) return;
  if (is_up) send(id, nullptr);  // A peer that has just started need not wait for the next tick.
  on_change_({id, is_up});
}

void links::tick() {
  for (auto& [id, link] : peers_) {
    send(id, nullptr);
    if (++link.silent_ticks <= silent_ticks_allowed) continue;
    if (link.silent_ticks == silent_ticks_allowed + 1 && !link.is_up) {
      log(log_level::warning, settings_.names[settings_.self], 0,
          fmt::format(
              "Nothing is heard from {}. Check that it runs, with this topology and the same cluster key.",
              settings_.names[id]));
    }
    set_up(id, false);
  }
}

void links::drop(node_id dead) {
  loop_.post([this, dead, incarnation = peers_.at(dead).incarnation.load()] {
    peer& link = peers_.at(dead);
    link.dead_incarnation = incarnation;
    if (link.incarnation == incarnation) set_up(dead, false);
  });
}

}  // namespace sixty
