#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "actors/lib/functions/operations.hpp"
#include "actors/lib/values/from_text.hpp"

namespace sixty::sql {

using column_set = std::set<column_id>;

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

void add_columns_of(const scalar& expression, column_set& found);
column_set columns_of(const scalar& expression);
bool uses_own_column(const scalar& expression);
/// Whether it can give another value each time, so that copies of a row must not each compute it.
bool is_volatile(const scalar& expression);
/// Splits a condition at its ANDs, including those that every branch of an OR has.
void add_conjuncts(scalar condition, std::vector<scalar>& conjuncts);

/// The same expression, as a subquery of its own query sees it.
scalar as_outer(scalar expression);

/// Of an expression that uses no column.
value evaluate(const scalar& expression);
}  // namespace sixty::sql
