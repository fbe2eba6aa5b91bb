#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/batch/batch.hpp"
#include "messages/plan/reports.hpp"
#include "messages/protocol/address.hpp"
#include "messages/protocol/calls.hpp"

// What a client hears. A session and its client have the same number.
namespace sixty {

struct welcome {
  std::string server;
  std::uint64_t session = 0;
  std::string database;
  SIXTY_FIELDS(server, session)
  SIXTY_BUS_FIELDS(database)
};

/// A request was not taken up. With the number `not_connected`, the session has ended.
struct refusal {
  sixty::error error;
  SIXTY_FIELDS(error)
};

struct job_started {
  job_id job = 0;
  SIXTY_FIELDS(job)
};

struct result_column {
  std::string name;
  std::string type;
  SIXTY_FIELDS(name, type)
};

/// Starts a result. It ends at the next one, or at `job_done`.
struct result_columns {
  std::vector<result_column> columns;
  std::vector<sql_type> types;
  /// The positions of those that are a table's identity column.
  std::set<std::size_t> identities;
  SIXTY_FIELDS(columns)
  SIXTY_BUS_FIELDS(types, identities)
};

/// The session needs a `more_rows` for each.
struct result_rows {
  std::vector<sql_type> types;
  batch rows;
  SIXTY_FIELDS(types, rows)
};

/// Something for the user to read, which is neither a result nor an error.
struct notice {
  std::string text;
  SIXTY_FIELDS(text)
};

enum class statement_kind : std::uint8_t { other, select, select_into, insert, change, merge, load, commit };

/// Sent if a statement gave a result, counted rows or changed any of this. The session needs a `more_rows`
/// for each.
struct statement_done {
  statement_kind kind = statement_kind::other;
  std::optional<std::uint64_t> rows;
  std::string database;
  bool is_in_transaction = false;
  SIXTY_FIELDS(kind, rows, database, is_in_transaction)
};

struct call_returned {
  std::int32_t status = 0;
  std::vector<call_argument> arguments;
  SIXTY_FIELDS(status, arguments)
};

/// One of a batch's own statements. What a procedure does counts for the EXEC that called it.
struct script_statement {
  std::uint32_t line = 0;
  /// Its start, without secrets.
  std::string text;
  std::uint64_t commits = 0;
  SIXTY_FIELDS(line, text, commits)
};

/// What lasts of a batch, however it ended. It comes just before `job_done`.
struct job_effects {
  std::vector<script_statement> committed;
  /// Unless it ran to its end, or none of it ran.
  std::optional<script_statement> ended_at;
  /// It ended inside a transaction, which is still open unless it could not commit.
  bool in_transaction = false;
  std::string database;
  SIXTY_FIELDS(committed, ended_at, in_transaction, database)
};

struct job_done {
  std::optional<sixty::error> error;
  SIXTY_FIELDS(error)
};

/// Whatever speaks for a connection. It is not an actor, but it has an address.
struct client_interface {
  static constexpr role kind = role::client;
  using message = std::variant<welcome, refusal, job_started, result_columns, result_rows, job_progress,
                               job_done, load_grant, status_report, metrics_report, jobs_report, job_status,
                               notice, statement_done, call_returned, job_effects>;
};

}  // namespace sixty
