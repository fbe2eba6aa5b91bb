#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/control/tsql/position.hpp"

// The parse tree: what was written, with no name resolved and no type known.
namespace sixty::tsql {

struct identifier {
  std::string text;
  position where;
};

/// Such as db.schema.table. A part that is left out, as in db..table, is empty.
struct dotted_name {
  std::vector<std::string> parts;
  position where;
};

struct type_name {
  static constexpr std::int64_t max = -1;

  identifier name;
  std::vector<std::int64_t> parameters;
};

enum class expression_kind : std::uint8_t {
  // Literals have their spelling in `text`.
  null,
  number,
  string,
  national_string,
  binary,
  /// `name`
  column,
  /// `*`, after an optional `name`.
  star,
  /// The operator is in `text`, for these three.
  unary,
  arithmetic,
  comparison,
  /// `text` (operands)
  call,
  /// CAST or CONVERT of the operand to `type`. `text` is the function's name.
  cast,
  /// The collation is in `text`.
  collate,
  /// Conditions and results in turn, then the ELSE.
  searched_case,
  /// The tested value, then candidates and results in turn, then the ELSE.
  simple_case,
  conjunction,
  disjunction,
  negation,
  // The tested value is the first operand.
  is_null,
  between,
  in_list,
  like,
};

struct expression {
  expression_kind kind = expression_kind::null;
  position where;
  std::string text;
  std::vector<expression> operands;
  std::vector<std::string> name;
  type_name type;
  bool distinct = false;
  /// The levels in this tree. It is bounded, so that no walk over it can overflow the stack.
  std::uint32_t height = 1;
};

struct select_statement;

enum class join_kind : std::uint8_t { inner, left, right, full };

struct table_reference {
  enum class kind : std::uint8_t { table, derived, join };

  kind what = kind::table;
  dotted_name name;
  std::unique_ptr<select_statement> query;
  std::optional<identifier> alias;
  std::vector<identifier> column_aliases;

  join_kind join = join_kind::inner;
  std::vector<table_reference> sides;
  /// Absent for a cross join.
  std::optional<expression> condition;
};

struct select_item {
  expression value;
  std::optional<std::string> alias;
};

struct order_item {
  expression value;
  bool descending = false;
};

struct select_statement {
  position where;
  bool distinct = false;
  std::optional<expression> top;
  std::vector<select_item> items;
  std::vector<table_reference> from;
  std::optional<expression> filter;
  std::vector<expression> group_by;
  std::optional<expression> having;
  std::vector<order_item> order_by;
};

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

struct create_table_statement {
  dotted_name name;
  std::vector<column_declaration> columns;
  std::optional<table_option> storage;
  std::optional<table_option> distribution;
};

struct drop_table_statement {
  std::vector<dotted_name> names;
  bool if_exists = false;
};

struct create_schema_statement {
  identifier name;
};

struct drop_schema_statement {
  identifier name;
  bool if_exists = false;
};

struct set_password_statement {
  identifier login;
  std::string password;
};

/// DBCC PDW_SHOWSPACEUSED
struct space_used_statement {
  std::optional<dotted_name> table;
};

using statement =
    std::variant<select_statement, create_table_statement, drop_table_statement, create_schema_statement,
                 drop_schema_statement, set_password_statement, space_used_statement>;

}  // namespace sixty::tsql
