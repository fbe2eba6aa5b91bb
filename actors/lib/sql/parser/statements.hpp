#pragma once

#include <variant>

#include "actors/lib/sql/parser/syntax.hpp"
#include "messages/plan/load_options.hpp"

namespace sixty::tsql {

struct default_clause {
  /// Empty if the constraint has none.
  std::string name;
  std::string text;
  position where;
  /// A column that is added takes it in the rows that exist, even if it allows NULL.
  bool with_values = false;
};

struct column_declaration {
  identifier name;
  type_name type;
  std::optional<identifier> collation;
  std::optional<bool> nullable;
  std::optional<default_clause> fallback;
  /// Its seed and step.
  std::optional<std::pair<std::int64_t, std::int64_t>> identity;
  std::optional<identifier> mask;
};

struct key_column {
  identifier name;
  bool descending = false;
};

/// A storage or distribution option: its kind, as schema.hpp names it, and its columns.
struct table_option {
  std::string kind;
  std::vector<key_column> columns;
  position where;
};

struct key_constraint {
  std::string name;
  bool is_primary = false;
  table_option key;
};

struct table_elements {
  std::vector<column_declaration> columns;
  std::vector<key_constraint> keys;
  /// DEFAULT ... FOR a column.
  std::vector<std::pair<identifier, default_clause>> defaults;
};

struct partition_option {
  identifier column;
  bool is_right = false;
  std::vector<expression> boundaries;
};

struct table_options {
  std::optional<table_option> storage;
  std::optional<table_option> distribution;
  std::optional<partition_option> partitions;
  std::optional<bool> is_archive;
  /// In place of the others, for an external table.
  std::optional<option_list> external;
};

struct query_options {
  std::string label;
  bool force_order = false;
  /// 0 is no limit.
  std::int64_t max_recursion = 100;
  /// Hints on how a node should work, which cannot change an answer. The client is told that they have no
  /// effect.
  std::vector<std::string> unheeded;
};

/// What an UPDATE or DELETE does, or one WHEN of a MERGE.
struct row_action {
  enum class kind : std::uint8_t { update, remove, insert };
  enum class match : std::uint8_t { both, only_source, only_target };

  kind what = kind::update;
  match when = match::both;
  position where;
  std::optional<expression> condition;
  std::vector<identifier> columns;
  std::vector<expression> values;
};

/// Without a table, its rows go to the client.
struct output_clause {
  std::vector<select_item> items;
  std::optional<dotted_name> table;
  std::vector<identifier> columns;
};

/// A statement that runs a query, and returns its rows, stores them or changes them.
///
/// For a change, the body is a SELECT with no items. A MERGE's FROM is the join of its target and its source.
struct query_statement {
  /// CREATE TABLE AS SELECT and SELECT INTO make a new table.
  enum class destination : std::uint8_t { client, variables, table, new_table, change, merge };

  query body;
  query_options options;
  destination to = destination::client;
  dotted_name table;
  lock_hint table_lock = lock_hint::none;
  std::vector<identifier> columns;
  table_options new_table;
  std::vector<row_action> actions;
  /// It is a DECLARE, which leaves @@ROWCOUNT alone.
  bool is_declaration = false;
  /// SET ROWCOUNT limits this, and not CREATE TABLE AS SELECT.
  bool is_select_into = false;
  /// Set by EXPLAIN, to the statement's text. It is then not run.
  std::optional<std::string> explained;
  bool wants_recommendations = false;
  std::vector<output_clause> outputs;
};

struct create_table_statement {
  dotted_name name;
  table_elements elements;
  table_options options;
};

/// A table variable. One that takes the results of an INSERT ... EXEC has the columns that those are for.
struct declare_table_statement {
  dotted_name name;
  table_elements elements;
  std::optional<dotted_name> like;
  std::vector<identifier> like_columns;
};

struct module_definition;

/// CREATE or ALTER of a view, a procedure or a function.
struct define_statement {
  std::shared_ptr<const module_definition> defined;
  bool may_create = true;
  bool may_alter = false;
  /// The whole statement, which is what the catalog keeps.
  std::string text;
};

/// REBUILD or DISABLE.
struct alter_materialized_statement {
  dotted_name name;
  bool disables = false;
};

struct drop_objects_statement {
  /// TABLE, VIEW, PROCEDURE, FUNCTION or SECURITY POLICY.
  std::string kind;
  std::vector<dotted_name> names;
  bool if_exists = false;
  bool says_external = false;
};

struct rename_statement {
  dotted_name name;
  std::optional<identifier> column;
  identifier new_name;
};

struct transfer_statement {
  identifier schema;
  dotted_name name;
};

/// What can be done to a table that exists.
namespace alteration {

struct drop_elements {
  std::vector<identifier> columns;
  std::vector<identifier> constraints;
  bool if_exists = false;
};

/// The first and last partition of each run.
using partition_runs = std::vector<std::pair<expression, expression>>;

/// DATA_COMPRESSION = ... ON PARTITIONS (...)
struct partition_compression {
  bool is_archive = false;
  partition_runs partitions;
};

/// Also CREATE CLUSTERED INDEX, which names the index.
struct rebuild {
  std::optional<expression> partition;
  table_options options;
  std::string index_name;
  bool may_replace_index = false;
  std::vector<partition_compression> compressions;
};

struct reorganize {
  std::optional<expression> partition;
  bool compresses_all = false;
};

/// SPLIT RANGE or MERGE RANGE.
struct change_range {
  bool splits = false;
  expression boundary;
};

struct switch_rows {
  std::optional<expression> partition;
  dotted_name target;
  std::optional<expression> target_partition;
  bool truncates_target = false;
};

struct truncate {
  /// None is for the whole table.
  partition_runs partitions;
};

struct create_index {
  identifier name;
  table_option key;
  bool replaces = false;
};

struct set_mask {
  identifier column;
  /// Unset to drop it.
  std::optional<identifier> function;
};

struct disable_index {};

}  // namespace alteration

struct alter_table_statement {
  dotted_name table;
  /// Elements are added, and a column is altered.
  std::variant<table_elements, alteration::drop_elements, column_declaration, alteration::rebuild,
               alteration::reorganize, alteration::change_range, alteration::switch_rows,
               alteration::truncate, alteration::create_index, alteration::set_mask,
               alteration::disable_index>
      action;
  /// That of an ALTER INDEX, unless it is for ALL.
  std::optional<identifier> index;
};

struct drop_index_statement {
  identifier name;
  dotted_name table;
  bool if_exists = false;
};

/// CREATE STATISTICS, which has columns, or UPDATE STATISTICS, which without a name is for all of the
/// table's.
struct measure_statement {
  dotted_name table;
  std::optional<identifier> name;
  std::vector<identifier> columns;
  std::string filter;
};

struct drop_statistics_statement {
  /// Each with its table.
  std::vector<std::pair<dotted_name, identifier>> names;
};

struct show_statistics_statement {
  dotted_name table;
  identifier name;
  bool header = false;
  bool densities = false;
  bool histogram = false;
};

struct create_schema_statement {
  identifier name;
  std::optional<identifier> owner;
};

struct drop_schema_statement {
  identifier name;
  bool if_exists = false;
};

struct create_database_statement {
  identifier name;
  std::optional<identifier> collation;
  /// Sizes or a service level were given, which a database does not have here.
  bool has_options = false;
};

struct drop_database_statement {
  identifier name;
  bool if_exists = false;
};

struct use_statement {
  identifier database;
};

struct copy_statement {
  dotted_name table;
  std::vector<std::string> locations;
  load_options options;
  std::string error_folder;
  bool creates_table = false;
  std::optional<written_credential> credential;
  std::optional<written_credential> error_credential;
  /// An external file format, in place of the options.
  std::optional<identifier> format;
  /// It is an INSERT BULK, whose rows come later. Unless it keeps NULLs, a column's default takes their
  /// place.
  bool is_bulk = false;
  bool keeps_nulls = false;
  std::string label;
};

/// One of those that have no statement of their own.
struct dbcc_statement {
  /// In upper case.
  std::string command;
  std::optional<dotted_name> object;
  std::vector<expression> arguments;
  bool is_quiet = false;
};

/// DBCC PDW_SHOWSPACEUSED, or PDW_SHOWPARTITIONSTATS.
struct space_used_statement {
  std::optional<dotted_name> table;
  bool by_partition = false;
};

}  // namespace sixty::tsql
