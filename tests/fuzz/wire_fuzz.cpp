// Reads any bytes as each kind of MessagePack frame that comes from outside a process. `scripts/fuzz` runs
// it.
#include "runtime/bus/bus_frame.hpp"
#include "runtime/client/protocol.hpp"
#include "tests/fuzz/targets.hpp"

using namespace sixty;

void sixty::test::fuzz_wire(std::string_view bytes) {
  const auto check = [&](const auto& read) {
    byte_buffer frame;
    frame.append(bytes);
    if (const auto fault = attempt([&] { read(share(std::move(frame))); });
        fault && fault->number == errc::internal) {
      std::abort();
    }
  };
  check(protocol::unpack<protocol::request>);
  check(protocol::unpack<protocol::door_request>);
  check(unpack_bus_frame);
}
