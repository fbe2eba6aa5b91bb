#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "actors/lib/functions/operations.hpp"
#include "actors/lib/values/from_text.hpp"

namespace sixty::sql {

/// Names one column of a query, from the scan or computation that makes it to wherever it is used.
using column_id = std::uint32_t;
using column_set = std::set<column_id>;

/// Where a text's collation comes from. The stronger source wins where two meet.
enum class collation_source : std::uint8_t { literal, column, explicit_clause };

/// What typing needs to know of how an expression was written. Two that differ only in these have the same
/// value.
struct scalar_notes {
  collation_source collated_by = collation_source::literal;
  /// The bare word NULL, which takes its type from whatever it meets.
  bool is_untyped = false;
  /// The word DEFAULT, which is otherwise as NULL is.
  bool is_default = false;
  /// A number as it was written, and not one that was computed.
  bool is_literal = false;
  /// By T-SQL's rules for the columns of a new table, which are stricter than the truth.
  bool is_never_null = false;
  /// T-SQL has it as a sql_variant, whose base type is known and is the expression's type.
  bool is_variant = false;
};

/// The steps of a user's function. A call's `function` already tells one from another.
struct routine_body {
  std::string name;
  std::shared_ptr<const std::vector<routine_step>> steps;
};

/// A bound expression: every name is resolved, and every conversion is an explicit call.
struct scalar {
  scalar_kind kind = scalar_kind::constant;
  sql_type type;
  std::vector<scalar> operands;
  column_id column = 0;
  value constant;
  operation called = operation::cast;
  /// Its name, if a built-in function is called.
  std::string function;
  comparator compared_by = comparator::equal;
  /// The column is an enclosing query's.
  bool is_outer = false;
  scalar_notes notes;
  /// The nodes in this tree.
  std::size_t size = 1;
  routine_body routine;

  bool is_constant() const { return kind == scalar_kind::constant; }
  bool is_column() const { return kind == scalar_kind::column; }
  bool is_call(operation name) const { return kind == scalar_kind::call && called == name; }
  /// Whether the two compute the same. `notes` and `routine` do not count.
  bool operator==(const scalar& other) const;
};

scalar make_column(column_id id, const sql_type& type);
scalar make_constant(value constant, const sql_type& type);
scalar make_integer(std::optional<int128> number, type_id id = type_id::int_);
/// Throws if the tree grows past any sensible size, as nested BETWEEN or NULLIF can make it.
scalar make_node(scalar_kind kind, const sql_type& type, std::vector<scalar> operands);
scalar make_condition(scalar_kind kind, std::vector<scalar> operands);
/// Folds a call on constants, unless it fails: that error belongs to the rows that reach it.
scalar make_call(operation name, const sql_type& result, std::vector<scalar> operands,
                 std::string function = {});
/// NOT. It is pushed through an OR, whose parts may then be joins of their own.
scalar make_not(scalar condition);
/// The operand itself, if it has that type. Between a date and text, use the binder's casts instead.
scalar make_cast(scalar operand, const sql_type& type);
/// What compares as the operand does under T-SQL's rules: the operand itself, or its comparison key.
scalar make_comparable(scalar operand);

/// Moves its arguments into a list, which braces would copy.
template <class... Scalars>
std::vector<scalar> list_of(Scalars... each) {
  std::vector<scalar> list;
  (list.push_back(std::move(each)), ...);
  return list;
}

signature signature_of(const scalar& call);
void add_columns_of(const scalar& expression, column_set& found);
column_set columns_of(const scalar& expression);
bool uses_own_column(const scalar& expression);
/// Whether it can give another value each time, so that copies of a row must not each compute it.
bool is_volatile(const scalar& expression);
/// Splits a condition at its ANDs, including those that every branch of an OR has.
void add_conjuncts(scalar condition, std::vector<scalar>& conjuncts);

/// The same expression, as a subquery of its own query sees it.
scalar as_outer(scalar expression);

/// Its columns' ids become the numbers of variables.
formula formula_of(const scalar& expression);
/// Of an expression that uses no column.
value evaluate(const scalar& expression);
}  // namespace sixty::sql
