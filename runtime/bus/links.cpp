#include "runtime/bus/links.hpp"

#include "actors/lib/os/fault_point.hpp"
#include "actors/lib/os/log.hpp"
#include "runtime/bus/key_checker.hpp"

namespace sixty {
namespace {

constexpr std::uint64_t largest_frame = 512 * mebibyte;
constexpr std::chrono::milliseconds tick_interval(500);
/// Ticks rather than time, so that a machine that was suspended does not blame its peers.
constexpr int silent_ticks_allowed = 7;
/// A process that has not been heard yet may still be starting.
constexpr int silent_ticks_at_start = 30;

}  // namespace

links::links(socket_context& context, socket_loop& loop, link_settings settings,
             std::function<void(envelope)> on_mail, std::function<void(link_changed)> on_change)
    : context_(context),
      loop_(loop),
      settings_(std::move(settings)),
      on_mail_(std::move(on_mail)),
      on_change_(std::move(on_change)),
      inbound_(context, socket_kind::pull, largest_frame) {
  if (settings_.cluster_keys) inbound_.serve_curve(*settings_.cluster_keys, bus_domain);
  inbound_.bind(settings_.endpoint_of(settings_.self));
  keep({});
  loop.watch(inbound_, [this] { return receive(); });
  loop.every(tick_interval, [this] { tick(); });
}

socket links::connect(const std::string& endpoint) {
  socket outbound(context_, socket_kind::push, kibibyte);
  if (const auto& keys = settings_.cluster_keys) outbound.use_curve(*keys, keys->public_key);
  outbound.connect(endpoint);
  return outbound;
}

void links::follow(const std::string& endpoint, std::uint64_t incarnation) {
  loop_.post([this, endpoint, incarnation] {
    const auto link = find(control_node);
    set_up(control_node, *link, false);
    followed_ = incarnation;
    {
      const std::unique_lock lock(mutex_);
      peers_[control_node] = std::make_shared<peer>(connect(endpoint));
    }
    // It starts from the first number again, so that a control node which has been heard in vain sees a gap.
    send(control_node, nullptr);
  });
}

void links::keep(std::vector<node_id> peers) {
  peers.push_back(control_node);
  std::erase(peers, settings_.self);
  std::unique_lock lock(mutex_);
  std::erase_if(peers_, [&](const auto& each) { return std::ranges::count(peers, each.first) == 0; });
  std::erase_if(peers, [&](node_id id) { return peers_.contains(id); });
  for (const node_id id : peers) peers_[id] = std::make_shared<peer>(connect(settings_.endpoint_of(id)));
  lock.unlock();
  for (const node_id id : peers) send(id, nullptr);
}

std::shared_ptr<links::peer> links::find(node_id id) const {
  const std::shared_lock lock(mutex_);
  const auto found = peers_.find(id);
  return found == peers_.end() ? nullptr : found->second;
}

void links::send(node_id to, const envelope* mail) {
  const auto link = find(to);
  if (!link) return;
  byte_buffer frame = pack_bus_frame(mail);
  if (frame.size() > largest_frame) fail(errc::out_of_memory, "A row is too large to pass between nodes.");
  const std::scoped_lock lock(link->mutex);
  stamp_bus_frame(frame, {settings_.self, settings_.incarnation, link->sent++});
  if (os::loses_frame(link->sent)) return;
  link->outbound.send(share(std::move(frame)));  // If its queue is full, the peer will see the gap.
}

bool links::receive() {
  const auto message = inbound_.receive();
  if (!message) return false;
  auto [stamp, mail] = unpack_bus_frame(message->frames[0]);
  const auto from = find(stamp.sender);
  if (!from || stamp.incarnation == from->dead_incarnation) return true;
  if (stamp.sender == control_node && settings_.is_told_its_control && stamp.incarnation != followed_)
    return true;
  const bool is_same_run = from->incarnation.exchange(stamp.incarnation) == stamp.incarnation;
  const bool follows =
      std::exchange(from->next_sequence, stamp.sequence + 1) == stamp.sequence && is_same_run;
  from->silent_ticks = 0;
  if (!follows) set_up(stamp.sender, *from, false);
  set_up(stamp.sender, *from, true);
  if (mail) on_mail_(std::move(*mail));
  return true;
}

void links::set_up(node_id id, peer& link, bool is_up) {
  if (std::exchange(link.is_up, is_up) == is_up) return;
  if (is_up) send(id, nullptr);  // A peer that has just started need not wait for the next tick.
  on_change_({id, is_up, link.incarnation});
}

void links::tick() {
  std::shared_lock lock(mutex_);
  const auto peers = peers_;
  lock.unlock();
  for (const auto& [id, link] : peers) {
    send(id, nullptr);
    const int silent = ++link->silent_ticks;
    if (silent == silent_ticks_allowed + 3 && !link->is_up && link->incarnation == 0) {
      os::log(
          os::log_level::warning, node_name(settings_.self), 0,
          fmt::format(
              "Nothing is heard from {}. Check that it runs, with this topology and the same cluster key.",
              node_name(id)));
    }
    if (link->is_up ? silent <= silent_ticks_allowed : silent % silent_ticks_at_start != 0) continue;
    set_up(id, *link, false);
    if (settings_.on_silence) settings_.on_silence(id);
  }
}

void links::drop(node_id dead) {
  const auto link = find(dead);
  if (!link) return;
  loop_.post([this, dead, link, incarnation = link->incarnation.load()] {
    link->dead_incarnation = incarnation;
    link->silent_ticks = 0;
    if (link->incarnation == incarnation) set_up(dead, *link, false);
  });
}

}  // namespace sixty
