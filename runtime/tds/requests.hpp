#pragma once

#include "messages/protocol/control.hpp"
#include "messages/protocol/session.hpp"
#include "runtime/tds/packets.hpp"

// What a client sends, as what a session takes.
namespace sixty::tds {

enum class encryption : std::uint8_t { login_only, on, impossible, required };

encryption read_prelogin(message_reader& in);

struct login_request {
  open_session session;
  std::uint32_t version = 0;
  std::uint32_t packet_size = 0;
  bool knows_utf8 = false;
  /// What it asks for that sixty lacks, if anything.
  std::string unsupported;
};
login_request read_login(message_reader& in);

/// A batch, a transaction's request or any number of calls.
std::vector<run_sql> read_jobs(message_reader& in);

/// Writes the frames of bulk_source.hpp, all but the closing one.
void read_bulk_rows(message_reader& in, const std::function<void(const byte_buffer&)>& write);

}  // namespace sixty::tds
