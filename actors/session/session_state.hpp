#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "actors/host/session_settings.hpp"
#include "actors/lib/schema/transaction.hpp"
#include "actors/lib/sql/binder/session_facts.hpp"
#include "actors/lib/sql/parser/script.hpp"
#include "actors/lib/sql/script/cursor.hpp"
#include "actors/session/prepared_statements.hpp"
#include "messages/catalog/locks.hpp"
#include "messages/catalog/workload.hpp"

namespace sixty {

/// All that a session keeps from one statement to the next.
struct session_state {
  session_state(session_settings given, std::uint64_t number)
      : settings(std::move(given)), number(number), options{settings.database} {}

  schema::identity who() const;
  warehouse_scale scale(const snapshot& view) const;
  /// Under SET IMPLICIT_TRANSACTIONS ON, opens a transaction if none is open.
  void begin_implicitly();
  /// The same, for a statement that writes or locks. Throws if the transaction can no longer commit.
  void begin_writing();
  /// Makes it as it was when it opened, but for its transaction.
  void reset_options();

  session_settings settings;
  /// @@SPID, and the address of both the session and its client.
  std::uint64_t number;
  sql::binder::session_options options;
  /// RAND's generator, once it has been given a seed.
  std::optional<functions::random_numbers> random;

  schema::transaction work;
  /// The open transaction began with a BEGIN, and not implicitly.
  bool has_begun_explicitly = false;
  lock_set locks;

  /// SESSION_CONTEXT, and the keys of it that are read-only.
  sql::binder::variable_map context;
  std::set<std::string> fixed_context;
  /// By their ids: the master keys that OPEN MASTER KEY has opened.
  std::map<object_id, std::string> open_keys;
  prepared_statements prepared;
  /// Those that are not a call's own.
  sql::script::cursor_map cursors;
  std::int32_t fetch_status = 0;
  std::int64_t cursor_rows = 0;
  /// The INSERT BULK whose rows come next.
  std::optional<tsql::copy_statement> awaited_bulk;
  std::uint64_t row_count = 0;
  std::int32_t last_error = 0;
};

}  // namespace sixty
