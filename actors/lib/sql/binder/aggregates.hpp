#pragma once

#include <functional>

#include "actors/lib/sql/binder/date_casts.hpp"
#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::binder {

/// Whether it calls an aggregate function, with OVER or without.
bool is_aggregate(const tsql::expression& expression);
/// Whether any part of it calls one without OVER, outside its subqueries.
bool has_aggregate(const tsql::expression& expression);

/// An aggregate or window call whose arguments are not yet columns.
struct pending_call {
  aggregate_function function = aggregate_function::count_rows;
  std::vector<scalar> arguments;
  sql_type result;
  bool distinct = false;
  std::optional<scalar> parameter;
  bool ignores_nulls = false;
};

/// Takes a call, and gives a reference to its result.
using call_adder = std::function<scalar(pending_call)>;

/// An expression for a T-SQL aggregate's value. COUNT(*) has no arguments.
///
/// Sums are taken in a type that holds any partial sum, and AVG is a sum over a count, so that they can be
/// split around a move. T-SQL's own result types are computed above the calls.
scalar reduce_aggregate(const tsql::expression& call, std::vector<scalar> arguments, const call_adder& add,
                        const cast_site& site);

}  // namespace sixty::sql::binder
