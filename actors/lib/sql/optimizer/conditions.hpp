#pragma once

#include <array>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "actors/lib/sql/ir/relation.hpp"

// What the rules ask of conditions.
namespace sixty::sql::optimizer {

using condition_list = std::vector<scalar>;

bool uses_only(const scalar& expression, const column_set& columns);
bool uses_any(const scalar& expression, const column_set& columns);
/// Whether `rows` has all the columns that `expression` uses.
bool can_compute(const relation& rows, const scalar& expression);
/// Whether it may be computed for more rows than the query asks, and more than once for each.
bool is_harmless(const scalar& expression);
/// Whether it gives one answer for all the values that a grouping on `keys` takes as equal. In
///   SELECT name, COUNT(*) FROM t GROUP BY name HAVING ASCII(name) = 97
/// testing first would leave the rows of 'A' out of the count of 'a'.
bool is_same_for_a_group(const scalar& expression, const column_list& keys, const column_types& types);
/// `=`, or the test that also takes two NULLs as equal.
bool is_equality(const scalar& condition);

/// The two sides of an equality, the left input's first.
using equality = std::array<const scalar*, 2>;
/// Nothing unless one side is computed from each input.
std::optional<equality> as_equality(const scalar& condition, const relation& left, const relation& right);

/// Puts what `replacement` gives in the place of each column. A column for which it gives nothing stays.
scalar with_columns_replaced(scalar expression,
                             const std::function<std::optional<scalar>(const scalar& column)>& replacement);
/// In terms of the compute's input. Nothing if that would repeat or bring forward work that is not harmless.
std::optional<scalar> beneath(const op::compute& compute, const scalar& expression);

/// Removes and returns the conditions that satisfy `wanted`.
template <class Predicate>
condition_list take_conditions(condition_list& conditions, const Predicate& wanted) {
  condition_list taken;
  for (auto& condition : std::exchange(conditions, {})) {
    (wanted(condition) ? taken : conditions).push_back(std::move(condition));
  }
  return taken;
}

void append_conditions(condition_list& conditions, condition_list more);

}  // namespace sixty::sql::optimizer
