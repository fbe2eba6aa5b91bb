#include "runtime/client/protocol.hpp"

#include <charconv>

#include "actors/lib/values/to_text.hpp"
#include "actors/lib/values/variant.hpp"
#include "runtime/bus/wire.hpp"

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
  return std::array{"welcome"sv,  "refused"sv, "started"sv,    "columns"sv, "rows"sv,
                    "progress"sv, "done"sv,    "load_grant"sv, "status"sv,  "metrics"sv,
                    "jobs"sv,     "job"sv,     "message"sv,    "effects"sv};
}
constexpr auto tags_of(const door_request* /*kind*/) { return std::array{"knock"sv, "offer"sv, "chunk"sv}; }
constexpr auto tags_of(const door_reply* /*kind*/) {
  return std::array{"open"sv, "refused"sv, "credit"sv, "chunk_done"sv, "rejected"sv};
}

template <class Message>
constexpr std::array<std::string_view, std::variant_size_v<Message>> tags =
    tags_of(static_cast<const Message*>(nullptr));

cell cell_of(const value& given, const sql_type& type) {
  if (given.null) return {};
  if (type.is_variant()) {
    const auto [base, held] = values::open_variant(given);
    return cell_of(held, base);
  }
  if (type.is_integer() || type.id == type_id::bit) return static_cast<std::int64_t>(given.exact);
  if (type.id == type_id::float_) return given.real;
  std::string text = values::to_text(given, type);
  if (type.id != type_id::real) return text;
  double shortest = 0;  // A real's 0.1 is not a float's.
  std::from_chars(text.data(), text.data() + text.size(), shortest);
  return shortest;
}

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

row_values values_of(const result_rows& rows) {
  row_values made{std::vector<row>(rows.rows.rows, row(rows.types.size()))};
  value next;
  for (std::size_t i = 0; i < rows.types.size(); ++i) {
    for (std::size_t r = 0; r < made.rows.size(); ++r) {
      rows.rows.columns[i].read(r, next);
      made.rows[r][i] = cell_of(next, rows.types[i]);
    }
  }
  return made;
}

}  // namespace sixty::protocol
