#pragma once

#include <variant>

#include "actors/lib/sql/parser/access_statements.hpp"
#include "actors/lib/sql/parser/statements.hpp"

// A batch, or the body of a procedure or function, as one list. IF, WHILE and TRY have become jumps within
// it.
namespace sixty::tsql {

/// To the instruction at `target`, unless there is a condition and it is true.
struct jump_statement {
  std::size_t target = 0;
  std::optional<expression> unless;
};

struct return_statement {
  std::optional<expression> value;
};

struct print_statement {
  expression text;
};

/// With no arguments, it raises again the error that was caught.
struct throw_statement {
  std::vector<expression> arguments;
};

struct raiserror_statement {
  std::vector<expression> arguments;
  bool sets_error = false;
};

struct wait_statement {
  expression time;
  bool is_delay = true;
};

struct argument {
  /// The parameter's, or empty if it goes by its position.
  std::string name;
  expression value;
  bool is_output = false;
};

/// It has a procedure's name, a variable that holds one, or else text to run.
struct execute_statement {
  std::optional<dotted_name> procedure;
  expression computed;
  bool is_text = false;
  std::vector<argument> arguments;
  std::string status_variable;
  /// For INSERT ... EXEC: the table variable that takes its results.
  std::string results_variable;
};

struct cursor_statement {
  enum class kind : std::uint8_t { declare, open, fetch, close, deallocate };
  kind what = kind::declare;
  /// It may be a variable's.
  identifier name;
  /// Unset if it says neither LOCAL nor GLOBAL.
  std::optional<bool> is_local;
  std::shared_ptr<const query_statement> rows;
  /// The variables that a FETCH sets. With none, its row goes to the client.
  std::vector<std::string> variables;
};

struct transaction_statement {
  enum class kind : std::uint8_t { begin, commit, roll_back, save };

  kind what = kind::begin;
  std::optional<expression> name;
};

struct option_statement {
  /// In upper case.
  std::vector<std::string> names;
  /// A word, such as ON, is a string.
  expression value;
  /// For IDENTITY_INSERT.
  dotted_name table;
};

struct kill_statement {
  expression target;
};

// No text is parsed as these: they stand for a client's load, the end of its call, the tuple mover's work and
// a table's check.
struct call_end_statement {};
struct load_statement {};
struct upkeep_statement {
  std::int64_t table_id = 0;
};

/// With the id 0, it gives what the checks before it found.
struct verify_statement {
  std::int64_t table_id = 0;
};

using statement =
    std::variant<query_statement, create_table_statement, define_statement, drop_objects_statement,
                 rename_statement, transfer_statement, alter_table_statement, drop_index_statement,
                 create_schema_statement, drop_schema_statement, create_database_statement,
                 drop_database_statement, use_statement, principal_statement, membership_statement,
                 permission_statement, authorization_statement, impersonate_statement, workload_statement,
                 master_key_statement, external_statement, alter_database_statement, space_used_statement,
                 copy_statement, measure_statement, drop_statistics_statement, show_statistics_statement,
                 jump_statement, return_statement, print_statement, throw_statement, raiserror_statement,
                 wait_statement, execute_statement, transaction_statement, option_statement, kill_statement,
                 call_end_statement, load_statement, upkeep_statement, verify_statement,
                 declare_table_statement, alter_materialized_statement, policy_statement, dbcc_statement,
                 cursor_statement>;

struct instruction {
  statement what;
  position where;
  std::string text;
  /// Where the CATCH starts that takes its errors, and that of the one that it is in.
  std::optional<std::size_t> handler;
  std::optional<std::size_t> within_catch;
  /// It only prepares for the next, so the client hears nothing of it.
  bool is_preamble = false;
};

struct variable_declaration {
  identifier name;
  type_name type;
  /// These two are for parameters.
  std::optional<expression> fallback;
  bool is_output = false;
};

struct script {
  /// A variable exists from the start, wherever it is declared. Parameters come first.
  std::vector<variable_declaration> variables;
  std::size_t parameter_count = 0;
  std::vector<instruction> instructions;
  /// What it has that Synapse refuses.
  std::vector<identifier> extensions;
};

struct module_definition {
  dotted_name name;
  /// As sys.objects has it: V, P, FN for a scalar function or IF for an inline one.
  std::string type;
  /// A view's or an inline function's.
  query body;
  std::vector<identifier> columns;
  script code;
  bool is_schema_bound = false;
  /// Set for a materialized view.
  std::optional<table_option> distribution;
  /// Only strict mode heeds it, since MIN and MAX follow every change.
  bool is_for_append = false;
  /// The rest are for a scalar function.
  type_name result;
  bool skips_nulls = false;
  bool has_queries = false;
  bool calls_functions = false;
};

}  // namespace sixty::tsql
