#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <vector>

#include "messages/functions/operations.hpp"

namespace sixty {

/// Names one column of a query, from the scan or computation that makes it to wherever it is used.
using column_id = std::uint32_t;
using column_set = std::set<column_id>;

enum class scalar_kind : std::uint8_t {
  column,
  constant,
  /// `called` on the operands.
  call,
  /// Conditions and results in turn, then the result for no condition.
  choice,
  coalesce,
  /// A key, then constant keys and their values in turn. NULL if the key is not among them.
  lookup,
  // Conditions. The operands of a comparison or list have one type, which compares rightly as it is held.
  comparison,
  same,
  in_list,
  is_null,
  conjunction,
  disjunction,
  negation,
};

enum class comparator : std::uint8_t { equal, not_equal, less, less_or_equal, greater, greater_or_equal };

/// Where a text's collation comes from. The stronger source wins where two meet.
enum class collation_source : std::uint8_t { literal, column, explicit_clause };

/// What typing needs to know of how an expression was written. Two that differ only in these have the same
/// value.
struct scalar_notes {
  collation_source collated_by = collation_source::literal;
  /// The bare word NULL, which takes its type from whatever it meets.
  bool is_untyped = false;
  /// A number as it was written, and not one that was computed.
  bool is_literal = false;
  /// By T-SQL's rules for the columns of a new table, which are stricter than the truth.
  bool is_never_null = false;

  bool operator==(const scalar_notes& /*other*/) const { return true; }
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

  bool is_constant() const { return kind == scalar_kind::constant; }
  bool is_column() const { return kind == scalar_kind::column; }
  bool is_call(operation name) const { return kind == scalar_kind::call && called == name; }
  bool operator==(const scalar&) const = default;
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
/// The operand itself, if it has that type.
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

}  // namespace sixty
