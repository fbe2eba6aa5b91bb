#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/protocol/client.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/loader.hpp"
#include "messages/protocol/session.hpp"

// What clients and the warehouse say to each other. docs/protocol.md describes it for those who write
// clients.
namespace sixty::protocol {

inline constexpr std::uint32_t version = 1;
inline constexpr std::uint64_t largest_request = 64 * mebibyte;

struct hello {
  std::uint32_t version = 0;
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::optional<std::string> database;
  std::optional<std::string> application;
  std::optional<bool> watcher;
  std::optional<std::int64_t> signed_in;

  SIXTY_FIELDS(version, user, password, database, application, watcher, signed_in)
};

struct sql {
  std::string text;
  std::optional<bool> plans_as_trees;
  /// Rows then come as `result_rows`. Only sixty's own programs ask for that.
  std::optional<bool> as_batches;
  SIXTY_FIELDS(text, plans_as_trees, as_batches)
};

/// A batch that starts at that line of a script. Its errors count the script's lines, and its effects are
/// told.
struct script_sql {
  std::string text;
  std::uint32_t line = 1;
  /// For sixty's own console, which also hears `script_event`s, and takes rows as `result_rows`.
  std::optional<bool> follows;
  std::optional<bool> plans_as_trees;
  SIXTY_FIELDS(text, line, follows, plans_as_trees)
};

struct detach {
  std::vector<std::string> batches;
  SIXTY_FIELDS(batches)
};

struct cancel {};
struct status {};
struct metrics {};
struct jobs {};
struct stop {};

struct wait {
  job_id job = 0;
  std::optional<bool> cancel;
  SIXTY_FIELDS(job, cancel)
};

using request = std::variant<hello, sql, detach, more_rows, cancel, status, metrics, jobs, wait, stop,
                             begin_load, load_progress, finish_load, script_sql>;

using cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using row = std::vector<cell>;

struct row_values {
  std::vector<row> rows;
  SIXTY_FIELDS(rows)
};

using reply = std::variant<welcome, refusal, job_started, result_columns, row_values, job_progress, job_done,
                           load_grant, status_report, metrics_report, jobs_report, job_status, notice,
                           job_effects, result_rows, script_event>;

// A loader and a node's door. Each request names the load by its ticket, and the DMS by its node.
struct knock {
  std::string ticket;
  node_id dms = 0;
  SIXTY_FIELDS(ticket, dms)
};

struct offer {
  std::string ticket;
  node_id dms = 0;
  std::uint64_t bytes = 0;
  SIXTY_FIELDS(ticket, dms, bytes)
};

/// Its text and then 64 bytes of slack follow in a frame of their own, so that no copy is made on either
/// side.
struct chunk {
  std::string ticket;
  node_id dms = 0;
  chunk_header header;
  SIXTY_FIELDS(ticket, dms, header)
};

struct door_open {};

using door_request = std::variant<knock, offer, chunk>;
using door_reply = std::variant<door_open, refusal, chunk_credit, chunk_done, rows_rejected>;

/// For each of the four variants above.
template <class Message>
shared_bytes pack(const Message& message);
template <class Message>
Message unpack(shared_bytes frame);

/// As a `row_values`.
shared_bytes pack_values(const result_rows& rows);

}  // namespace sixty::protocol
