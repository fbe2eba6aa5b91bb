#pragma once

#include <variant>

#include "actors/control/tsql/syntax.hpp"
#include "messages/load_options.hpp"

namespace sixty::tsql {

struct column_declaration {
  identifier name;
  type_name type;
  std::optional<identifier> collation;
  bool nullable = true;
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

struct table_options {
  std::optional<table_option> storage;
  std::optional<table_option> distribution;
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

/// A statement that runs a query, and returns its rows or stores them.
struct query_statement {
  /// CREATE TABLE AS SELECT and SELECT INTO make a new table.
  enum class destination : std::uint8_t { client, table, new_table };

  query body;
  query_options options;
  destination to = destination::client;
  dotted_name table;
  std::vector<identifier> columns;
  table_options new_table;
  /// Set by EXPLAIN, to the statement's text. It is then not run.
  std::optional<std::string> explained;
};

struct create_table_statement {
  dotted_name name;
  std::vector<column_declaration> columns;
  table_options options;
};

struct create_view_statement {
  dotted_name name;
  std::vector<identifier> columns;
  query body;
  /// The whole statement, which is what the catalog keeps.
  std::string text;
};

struct drop_objects_statement {
  bool are_views = false;
  std::vector<dotted_name> names;
  bool if_exists = false;
};

struct rename_statement {
  dotted_name name;
  identifier new_name;
};

struct create_index_statement {
  identifier name;
  dotted_name table;
  table_option key;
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

struct set_password_statement {
  identifier login;
  std::string password;
};

struct copy_statement {
  dotted_name table;
  std::vector<std::string> locations;
  load_options options;
  std::string error_folder;
  bool creates_table = false;
  bool has_credential = false;
  std::string label;
};

/// DBCC PDW_SHOWSPACEUSED
struct space_used_statement {
  std::optional<dotted_name> table;
};

using statement =
    std::variant<query_statement, create_table_statement, create_view_statement, drop_objects_statement,
                 rename_statement, create_index_statement, drop_index_statement, create_schema_statement,
                 drop_schema_statement, create_database_statement, drop_database_statement, use_statement,
                 set_password_statement, space_used_statement, copy_statement, measure_statement,
                 drop_statistics_statement, show_statistics_statement>;

}  // namespace sixty::tsql
