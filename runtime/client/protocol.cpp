#include "runtime/client/protocol.hpp"

#include "runtime/bus/wire.hpp"
#include "runtime/client/cells.hpp"

namespace sixty::protocol {
namespace {

using namespace std::string_view_literals;

// In the order of each variant's alternatives.
constexpr auto tags_of(const request* /*kind*/) {
  return std::array{"hello"sv,  "sql"sv,           "detach"sv,      "more"sv,      "cancel"sv,
                    "status"sv, "metrics"sv,       "jobs"sv,        "wait"sv,      "stop"sv,
                    "load"sv,   "load_progress"sv, "finish_load"sv, "script_sql"sv};
}
constexpr auto tags_of(const reply* /*kind*/) {
  return std::array{"welcome"sv, "refused"sv,    "started"sv, "columns"sv, "rows"sv, "progress"sv,
                    "done"sv,    "load_grant"sv, "status"sv,  "metrics"sv, "jobs"sv, "job"sv,
                    "message"sv, "effects"sv,    "batch"sv,   "event"sv};
}
constexpr auto tags_of(const door_request* /*kind*/) { return std::array{"knock"sv, "offer"sv, "chunk"sv}; }
constexpr auto tags_of(const door_reply* /*kind*/) {
  return std::array{"open"sv, "refused"sv, "credit"sv, "chunk_done"sv, "rejected"sv};
}

template <class Message>
constexpr std::array<std::string_view, std::variant_size_v<Message>> tags =
    tags_of(static_cast<const Message*>(nullptr));

struct packed_rows {
  wire::packer& out;
  std::size_t columns;

  void begin_row() const { out.pack_array(columns); }
  void end_row() const {}
  void null() const { out.pack_nil(); }
  void integer(std::int64_t number) const { out.pack_int64(number); }
  void real(double number) const { wire::write_real(out, number); }
  void text(std::string_view characters) const { wire::write_text(out, characters); }
  void plain(const auto& write) const {
    std::array<char, most_plain_size> characters;
    text({characters.data(), write(characters.data())});
  }
};

}  // namespace

template <class Message>
shared_bytes pack(const Message& message) {
  wire::output packed;
  wire::packer out(packed);
  wire::write_message(out, message, tags<Message>);
  return share(std::move(packed.bytes));
}

template <class Message>
Message unpack(shared_bytes frame) {
  // A server refuses what it would otherwise ignore. A client lets a newer server say more.
  constexpr bool is_request = std::is_same_v<Message, request> || std::is_same_v<Message, door_request>;
  const wire::input in(std::move(frame), {.array = is_request ? 1U << 16 : 1U << 24}, is_request);
  return wire::read_message<Message>(in, in.root(), tags<Message>);
}

template shared_bytes pack(const request&);
template shared_bytes pack(const reply&);
template shared_bytes pack(const door_request&);
template shared_bytes pack(const door_reply&);
template request unpack(shared_bytes);
template reply unpack(shared_bytes);
template door_request unpack(shared_bytes);
template door_reply unpack(shared_bytes);

shared_bytes pack_values(const result_rows& rows) {
  wire::output packed{byte_buffer(2 * rows.rows.size())};
  wire::packer out(packed);
  out.pack_map(2);
  for (const std::string_view word : {"type", "rows", "rows"}) wire::write_text(out, word);
  out.pack_array(rows.rows.rows);
  packed_rows format{out, rows.types.size()};
  write_rows(rows, format);
  return share(std::move(packed.bytes));
}

}  // namespace sixty::protocol
