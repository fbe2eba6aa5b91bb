#pragma once

#include <cstdint>
#include <optional>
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

/// What a driver can be told of a result's column, beyond its name and type.
struct column_facts {
  bool is_never_null = false;
  bool is_identity = false;
  /// The columns that have this make up a primary key or a unique constraint.
  bool is_key = false;
  /// No value has a character that takes more than a byte.
  bool is_ascii = false;
  /// The parts of a table's name, and its column. Empty if it is computed, or the identity may not know of
  /// them.
  std::vector<std::string> table;
  std::string column;
  SIXTY_FIELDS(is_never_null, is_identity, is_key, is_ascii, table, column)
};

struct result_facts {
  std::vector<column_facts> columns;
  /// SET FMTONLY ON
  bool is_only_columns = false;
  /// SET NO_BROWSETABLE ON
  bool shows_origins = false;
  SIXTY_FIELDS(columns, is_only_columns, shows_origins)
};

/// Starts a result. It ends at the next one, or at `job_done`.
struct result_columns {
  std::vector<result_column> columns;
  std::vector<sql_type> types;
  result_facts facts;
  SIXTY_FIELDS(columns)
  SIXTY_BUS_FIELDS(types, facts)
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
  /// Set by RAISERROR. It has no message of its own.
  std::optional<sixty::error> raised;
  SIXTY_FIELDS(text)
  SIXTY_BUS_FIELDS(raised)
};

enum class statement_kind : std::uint8_t {
  other,
  select,
  select_into,
  insert,
  change,
  merge,
  load,
  commit,
  definition,
  /// The batch's EXEC has returned.
  call
};

/// Sent if a statement is answered, gave a result, counted rows or changed any of this. The session needs a
/// `more_rows` for each.
struct statement_done {
  statement_kind kind = statement_kind::other;
  std::optional<std::uint64_t> rows;
  std::string database;
  bool is_in_transaction = false;
  /// What follows comes from within an EXEC of the batch.
  bool is_nested = false;
  /// It is one of the batch's own statements, which a driver counts off.
  bool is_answered = false;
  SIXTY_FIELDS(kind, rows, database, is_in_transaction, is_nested, is_answered)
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

/// For a client that follows its script: how many rows a statement changed, or an error in its place among
/// the results.
struct script_event {
  std::uint32_t line = 0;
  std::uint64_t rows = 0;
  std::optional<sixty::error> error;
  /// The error has cut the last result short.
  bool is_amid_result = false;
  SIXTY_FIELDS(line, rows, error, is_amid_result)
};

/// What lasts of a batch, however it ended. It comes just before `job_done`.
struct job_effects {
  std::vector<script_statement> committed;
  /// Unless it ran to its end, or none of it ran.
  std::optional<script_statement> ended_at;
  /// It ended inside a transaction, which is still open unless it could not commit.
  bool in_transaction = false;
  std::string database;
  /// As XACT_STATE gives it. At -1 the transaction is rolled back with the end of the batch.
  std::int32_t transaction_state = 0;
  SIXTY_FIELDS(committed, ended_at, in_transaction, database, transaction_state)
};

struct job_done {
  std::optional<sixty::error> error;
  /// So many of the calls after the job's own were run with it, and each has the same answer.
  std::uint32_t joined_calls = 0;
  SIXTY_FIELDS(error)
  SIXTY_BUS_FIELDS(joined_calls)
};

/// Whatever speaks for a connection. It is not an actor, but it has an address.
struct client_interface {
  static constexpr role kind = role::client;
  using message = std::variant<welcome, refusal, job_started, result_columns, result_rows, job_progress,
                               job_done, load_grant, status_report, metrics_report, jobs_report, job_status,
                               notice, statement_done, call_returned, job_effects, script_event>;
};

}  // namespace sixty
