#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/lib/sql/parser/position.hpp"
#include "messages/base/one_of.hpp"

// The parse tree of a query: what was written, with no name resolved and no type known.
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

/// A table variable is named as a table of this schema of tempdb, which no one could write.
inline const std::string variables_schema(1, '\0');
inline bool names_variable(const dotted_name& name) {
  return name.parts.size() == 3 && name.parts[1] == variables_schema;
}
inline dotted_name variable_table(std::string name, position where = {}) {
  return {{"tempdb", variables_schema, std::move(name)}, where};
}

struct type_name {
  static constexpr std::int64_t max = -1;

  identifier name;
  std::vector<std::int64_t> parameters;
};

struct query;
struct window_clause;
using query_ptr = std::shared_ptr<const query>;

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
  /// Its name, with the @, is in `text`.
  variable,
  /// The word DEFAULT, in place of a value.
  default_value,
  /// The operator is in `text`, for these three.
  unary,
  arithmetic,
  comparison,
  /// `text` (operands), with `over` if it is a window function, or with `name` if a user defined it.
  call,
  /// CAST or CONVERT of the first operand to `type`, in the style of the second. `text` is the function's
  /// name.
  cast,
  /// The collation is in `text`.
  collate,
  /// AT TIME ZONE
  time_zone,
  /// Conditions and results in turn, then the ELSE.
  searched_case,
  /// The tested value, then candidates and results in turn, then the ELSE.
  simple_case,
  /// The value of `subquery`.
  subquery,
  exists,
  conjunction,
  disjunction,
  negation,
  // The tested value is the first operand.
  is_null,
  is_distinct,
  between,
  in_list,
  like,
  /// Compared by `text` with the rows of `subquery`. IN is = ANY.
  any,
  all,
};

struct order_item;

struct expression {
  expression_kind kind = expression_kind::null;
  position where;
  std::string text;
  std::vector<expression> operands;
  std::vector<std::string> name;
  type_name type;
  bool distinct = false;
  bool ignores_nulls = false;
  query_ptr subquery;
  std::shared_ptr<const window_clause> over;
  std::vector<order_item> within_group;
  /// The levels in this tree. It is bounded, so that no walk over it can overflow the stack.
  std::uint32_t height = 1;

  bool is_literal() const {
    using enum expression_kind;
    return is_one_of(kind, null, number, string, national_string, binary);
  }
};

struct order_item {
  expression value;
  bool descending = false;
};

struct window_frame {
  bool counts_rows = false;
  /// Rows after the current one, negative for before. Unset is unbounded.
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end = 0;
};

struct window_clause {
  std::vector<expression> partition_by;
  std::vector<order_item> order_by;
  std::optional<window_frame> frame;
};

enum class join_kind : std::uint8_t { inner, left, right, full, cross_apply, outer_apply };
enum class join_hint : std::uint8_t { none, order_only, replicate, redistribute, reduce };

/// What a table's hints ask for, weakest first. With `exclusive_if_written`, a table that is only read needs
/// no lock.
enum class lock_hint : std::uint8_t { none, exclusive_if_written, shared, exclusive };

/// In the WITH of an OPENJSON.
struct json_column {
  identifier name;
  type_name type;
  std::optional<std::string> path;
  bool is_json = false;
};

struct table_reference {
  enum class kind : std::uint8_t { table, function, derived, join, pivot, unpivot };

  kind what = kind::table;
  dotted_name name;
  std::vector<expression> arguments;
  std::vector<json_column> json_columns;
  query_ptr subquery;
  std::optional<identifier> alias;
  std::vector<identifier> column_aliases;
  lock_hint lock = lock_hint::none;

  /// Two for a join, and one for PIVOT and UNPIVOT.
  std::vector<table_reference> sides;
  join_kind join = join_kind::inner;
  join_hint hint = join_hint::none;
  /// Absent for a cross join.
  std::optional<expression> condition;

  /// PIVOT (turned FOR heading IN (headings)), where `turned` is an aggregate, or for UNPIVOT a new column's
  /// name.
  expression turned;
  expression heading;
  std::vector<identifier> headings;
};

struct select_item {
  expression value;
  std::optional<std::string> alias;
  /// The variable that takes its value, if one does.
  std::string assigned;
};

struct top_clause {
  expression count;
  bool is_percent = false;
  bool with_ties = false;
};

struct group_by_clause {
  std::vector<expression> keys;
  /// Each is some positions in `keys`. ROLLUP and CUBE have been spelt out.
  std::vector<std::vector<std::size_t>> sets;
};

struct select_block {
  bool distinct = false;
  std::optional<top_clause> top;
  std::vector<select_item> items;
  std::vector<table_reference> from;
  std::optional<expression> filter;
  std::optional<group_by_clause> group_by;
  std::optional<expression> having;
};

struct common_table {
  identifier name;
  std::vector<identifier> columns;
  query_ptr body;
};

struct query {
  /// Those from `union_all` on combine `operands`, from left to right.
  enum class kind : std::uint8_t {
    select,
    values,
    parenthesized,
    union_all,
    union_distinct,
    except,
    intersect
  };

  kind what = kind::select;
  position where;
  std::vector<common_table> with;
  select_block block;
  std::vector<std::vector<expression>> rows;
  std::vector<query> operands;
  std::vector<order_item> order_by;
  std::optional<expression> offset;
  std::optional<expression> fetch;
};

/// Settings, by their names in upper case.
using option_list = std::map<std::string, identifier>;

}  // namespace sixty::tsql
