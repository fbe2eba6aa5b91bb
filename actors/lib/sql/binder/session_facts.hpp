#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>

#include "actors/lib/functions/random_numbers.hpp"
#include "actors/lib/schema/rights.hpp"
#include "actors/lib/sql/binder/date_casts.hpp"
#include "actors/lib/sql/ir/scalar.hpp"
#include "actors/lib/values/from_text.hpp"
#include "messages/base/error.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty::sql::binder {

struct binding;

/// By name_key.
using variable_map = std::map<std::string, scalar>;
/// A function that reads it has its own.
inline constexpr std::string_view row_count_variable = "@@ROWCOUNT";

inline constexpr std::string_view row_id_name = " row id";

struct impersonation {
  schema::identity who;
  /// Only a REVERT in the same call ends it. Unset if none does.
  std::optional<std::size_t> call_depth;
};

/// What an error does to an open transaction: by default, with XACT_ABORT ON, and with it OFF.
enum class abort_rule : std::uint8_t { doom, roll_back, go_on };

/// With the numbers that SQL Server gives them.
enum class isolation_level : std::uint8_t { uncommitted = 1, committed, repeatable, serializable, snapshot };

/// What SET and USE change. A procedure's changes end with it.
struct session_options {
  std::string database{default_database};
  abort_rule on_error = abort_rule::doom;
  isolation_level isolation = isolation_level::committed;
  bool reports_row_counts = true;
  bool has_implicit_transactions = false;
  bool quotes_names = true;
  /// FMTONLY
  bool gives_only_columns = false;
  /// NO_BROWSETABLE
  bool shows_origins = false;
  /// SHOWPLAN_XML
  bool gives_only_plans = false;
  /// RESULT_SET_CACHING
  bool caches_results = true;
  /// CURSOR_CLOSE_ON_COMMIT
  bool closes_cursors = false;
  /// The table that takes given values for its identity column, or 0.
  object_id identity_insert = 0;
  /// In milliseconds, or -1 for none.
  std::int64_t lock_timeout = -1;
  /// Or 0 for none.
  std::int64_t row_limit = 0;
  /// TEXTSIZE, in bytes, or -1 for no limit.
  std::int64_t text_limit = -1;
  std::int64_t first_weekday = 7;
  date_order dates = date_order::mdy;
  /// SET DATEFORMAT was run, so SET LANGUAGE leaves the order alone.
  bool has_chosen_dates = false;
  /// For language_at().
  std::size_t language = 0;
  /// From EXECUTE AS. The last is in force.
  std::vector<impersonation> impersonations;

  date_spelling spelling() const { return {dates, language}; }
};

struct system_rows {
  std::vector<column_definition> columns;
  batch rows;
};

/// What a system view's column says of the table, view or constraint that a row comes from. A `part` is
/// the id or the name of something that one table has on one distribution.
enum class object_key : std::uint8_t { none, id, parent_id, name, part };

class system_view_reader {
 public:
  virtual ~system_view_reader() = default;
  /// `name` is "sys.tables", or the like. Throws if there is no such view. Given `only`, it may
  /// leave out the rows of all other tables and views, system views too, and of their constraints.
  virtual system_rows read(const std::string& name, const database_entry& database, const binding& context,
                           const std::set<object_id>* only) const = 0;
  virtual object_key key_in(const std::string& view, std::string_view column) const = 0;
  /// The views themselves, and the columns of one of them.
  virtual const std::vector<schema_object>& objects() const = 0;
  virtual std::vector<column_definition> columns(object_id view, const binding& context) const = 0;
};

/// What a statement can know of the session that runs it.
struct session_facts {
  /// The clock is read once for a statement, in UTC ticks.
  std::int64_t now = 0;
  std::uint64_t number = 0;
  /// SESSION_ID()
  std::uint64_t id = 0;
  session_options options;
  const variable_map* variables = nullptr;
  /// SESSION_CONTEXT
  const variable_map* context = nullptr;
  // Of the statement before.
  std::uint64_t row_count = 0;
  std::int32_t last_error = 0;
  /// Within a CATCH block.
  std::optional<error> caught;
  std::uint32_t transaction_depth = 0;
  int transaction_state = 0;
  std::size_t call_depth = 0;
  object_id procedure = 0;
  const system_view_reader* system_views = nullptr;
  std::string original_login;
  std::string service_level;
  /// What the client calls itself and its machine, and its address where that is known.
  std::string application;
  std::string workstation;
  std::string peer;
  /// For a check of a table: each row has one more column, with its id.
  bool shows_row_ids = false;
  /// RAND's generator as the statement finds it, so that a second binding draws the same numbers. Unset until
  /// the session has used it.
  std::optional<functions::random_numbers> random;
  /// If given, it is set to the generator as the statement leaves it, unless the statement has no RAND.
  std::shared_ptr<std::optional<functions::random_numbers>> random_after;
  std::stop_token cancel;
  /// Gives an external table with its files. Null unless the statement is to be run or explained.
  std::function<table_ptr(const database_entry&, const table_ptr&)> with_files;
  /// For a condition of IF or WHILE, which sees through masks as WHERE does.
  bool only_tests = false;
  std::int32_t fetch_status = 0;
  std::int64_t cursor_rows = 0;
  /// As CURSOR_STATUS gives it. Null where there are no cursors.
  std::function<int(bool is_local, const std::string& name)> cursor_status;
};

}  // namespace sixty::sql::binder
