#include "runtime/bus/bus_frame.hpp"

#include "actors/host/address_book.hpp"
#include "messages/protocol/catalog.hpp"
#include "messages/protocol/client.hpp"
#include "messages/protocol/cluster.hpp"
#include "messages/protocol/control.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/door.hpp"
#include "messages/protocol/engine.hpp"
#include "messages/protocol/history.hpp"
#include "messages/protocol/loader.hpp"
#include "messages/protocol/monitor.hpp"
#include "messages/protocol/mover.hpp"
#include "messages/protocol/session.hpp"
#include "runtime/bus/wire.hpp"

namespace sixty {
namespace {

/// Calls `visit` with the role's interface. Every role is here, so this file compiles only if every message
/// can be packed and read again.
template <class Visitor>
void with_interface(role kind, const Visitor& visit) {
  switch (kind) {
    case role::control: return visit(control_interface());
    case role::catalog: return visit(catalog_interface());
    case role::session: return visit(session_interface());
    case role::loader: return visit(loader_interface());
    case role::dms: return visit(dms_interface());
    case role::engine: return visit(engine_interface());
    case role::distribution: return visit(distribution_interface());
    case role::monitor: return visit(monitor_interface());
    case role::client: return visit(client_interface());
    case role::cluster: return visit(cluster_interface());
    case role::mover: return visit(mover_interface());
    case role::history: return visit(history_interface());
    case role::door: return visit(door_interface());
  }
}

/// In fixed widths, so that one stamp can be written over another.
void write_stamp(wire::packer& out, link_stamp stamp) {
  out.pack_array(3)
      .pack_fix_uint64(stamp.sender)
      .pack_fix_uint64(stamp.incarnation)
      .pack_fix_uint64(stamp.sequence);
}

/// A DMS reads a little past the end of a chunk, and a frame may have nothing there.
void give_slack(dms_interface::message& message) {
  auto* chunk = std::get_if<text_chunk>(&message);
  if (chunk == nullptr) return;
  byte_buffer copy;
  copy.resize(chunk->text.view.size());
  chunk->text.view.copy(copy.data(), copy.size());
  chunk->text = share(std::move(copy));
}

}  // namespace

// [stamp] or [stamp, role, number, message]
byte_buffer pack_bus_frame(const envelope* mail) {
  wire::output packed{byte_buffer(mail != nullptr ? mail->bytes + 512 : 0)};
  wire::packer out(packed, wire::audience::bus);
  out.pack_array(mail != nullptr ? 4 : 1);
  write_stamp(out, {});
  if (mail != nullptr) {
    wire::write(out, mail->to.kind);
    wire::write(out, mail->to.number);
    with_interface(mail->to.kind, [&]<class Interface>(Interface) {
      wire::write_message(out, std::any_cast<const typename Interface::message&>(mail->body));
    });
  }
  return std::move(packed.bytes);
}

void stamp_bus_frame(byte_buffer& frame, link_stamp stamp) {
  wire::output packed;
  wire::packer out(packed);
  write_stamp(out, stamp);
  packed.bytes.view().copy(frame.data() + 1, packed.bytes.size());
}

bus_frame unpack_bus_frame(shared_bytes frame) {
  constexpr std::size_t longest_array = 1 << 22;
  // The steps of a function travel as trees, as deep as its expressions are.
  const wire::input in(std::move(frame), {.array = longest_array, .depth = 4096}, false);
  const auto parts = wire::array_of(in.root());
  if ((parts.size() != 1 && parts.size() != 4) || wire::array_of(parts[0]).size() != 3) {
    wire::fail_shape("a bus frame");
  }
  bus_frame read;
  wire::read(in, wire::array_of(parts[0])[0], read.stamp.sender);
  wire::read(in, wire::array_of(parts[0])[1], read.stamp.incarnation);
  wire::read(in, wire::array_of(parts[0])[2], read.stamp.sequence);
  if (parts.size() == 1) return read;
  address to;
  wire::read(in, parts[1], to.kind);
  wire::read(in, parts[2], to.number);
  with_interface(to.kind, [&]<class Interface>(Interface) {
    auto message = wire::read_message<typename Interface::message>(in, parts[3]);
    if constexpr (Interface::kind == role::dms) give_slack(message);
    read.mail = envelope_for<Interface>(to.number, std::move(message));
  });
  return read;
}

}  // namespace sixty
