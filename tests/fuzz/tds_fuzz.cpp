// Reads any bytes as a TDS message, in packets of a size that the first two choose. `scripts/fuzz` runs it.
#include "runtime/tds/requests.hpp"
#include "runtime/tds/types.hpp"
#include "tests/fuzz/targets.hpp"

using namespace sixty;
using namespace sixty::tds;

namespace {

message_reader reader_of(std::string_view body, packet_type type, std::size_t packet_size) {
  std::string packets;
  packet_writer out([&](std::string_view bytes) { packets += bytes; });
  out.pending = body;
  out.packet_size = packet_size;
  out.end_message(type);
  return {[packets, at = std::size_t{0}](char* to, std::size_t size) mutable {
            if (packets.copy(to, size, std::exchange(at, at + size)) != size) std::abort();
          },
          SIZE_MAX};
}

/// What is read and then sent back reads the same.
void check_echo(const call_argument& argument) {
  std::string echo;
  const wire_type sent = wire_type_for(argument.type, true);
  write_type(echo, sent);
  write_value(echo, sent, argument.given);
  message_reader in = reader_of(echo, packet_type::call, 512);
  if (value again; attempt([&] { again = read_value(in, read_type(in)); }) || again != argument.given) {
    std::abort();
  }
}

}  // namespace

void sixty::test::fuzz_tds(std::string_view bytes) {
  constexpr std::array types{packet_type::batch,       packet_type::call,  packet_type::bulk_rows,
                             packet_type::transaction, packet_type::login, packet_type::prelogin};
  if (bytes.size() < 2) return;
  message_reader in = reader_of(bytes.substr(2), types.at(static_cast<std::uint8_t>(bytes[0]) % types.size()),
                                header_size + 1 + static_cast<std::uint8_t>(bytes[1]));
  std::vector<run_sql> jobs;
  const auto fault = attempt([&] {
    if (in.type() == packet_type::prelogin) return void(read_prelogin(in));
    if (in.type() == packet_type::login) return void(read_login(in));
    if (in.type() == packet_type::bulk_rows) return read_bulk_rows(in, [](const byte_buffer& /*frame*/) {});
    jobs = read_jobs(in);
  });
  if (fault && fault->number == errc::internal) std::abort();
  for (const auto& job : jobs) {
    for (const auto& argument : job.call.value_or(procedure_call()).arguments) check_echo(argument);
  }
}
