#include "actors/lib/sql/optimizer/conditions.hpp"

#include <algorithm>

#include "actors/lib/functions/evaluator.hpp"
#include "actors/lib/functions/operations.hpp"

namespace sixty::sql::optimizer {
namespace {

/// Views within views could otherwise double an expression at each level.
constexpr std::size_t most_added_parts = 200;

/// A LIKE whose answer trailing blanks cannot change.
bool is_blind_to_padding(const scalar& expression) {
  if (!expression.is_call(operation::like) || expression.operands.size() != 2) return false;
  const scalar& pattern = expression.operands[1];
  const std::string_view text = pattern.constant.bytes;
  const std::size_t last = text.find_last_not_of('%');
  return pattern.is_constant() && text.ends_with('%') &&
         (last == std::string_view::npos ||
          std::string_view(" _]").find(text[last]) == std::string_view::npos);
}

}  // namespace

bool uses_only(const scalar& expression, const column_set& columns) {
  if (expression.is_column()) return columns.contains(expression.column);
  return std::ranges::all_of(expression.operands,
                             [&](const scalar& operand) { return uses_only(operand, columns); });
}

bool uses_any(const scalar& expression, const column_set& columns) {
  if (expression.is_column()) return columns.contains(expression.column);
  return std::ranges::any_of(expression.operands,
                             [&](const scalar& operand) { return uses_any(operand, columns); });
}

bool can_compute(const relation& rows, const scalar& expression) {
  return uses_only(expression, rows.columns);
}

bool is_harmless(const scalar& expression) {
  return !is_volatile(expression) && !functions::can_fail(expression);
}

bool is_same_for_a_group(const scalar& expression, const column_list& keys, const column_types& types) {
  const auto is_key = [&](const scalar& operand) {
    return operand.is_column() && std::ranges::count(keys, operand.column) > 0 &&
           operand.type == types[operand.column];
  };
  if (expression.is_column()) return is_key(expression) && !functions::needs_comparison_key(expression.type);
  if ((expression.is_call(operation::comparison_key) || expression.kind == scalar_kind::is_null) &&
      is_key(expression.operands[0])) {
    return true;
  }
  if (is_blind_to_padding(expression) && is_key(expression.operands[0])) return true;
  return std::ranges::all_of(
      expression.operands, [&](const scalar& operand) { return is_same_for_a_group(operand, keys, types); });
}

bool is_equality(const scalar& condition) {
  return condition.kind == scalar_kind::same ||
         (condition.kind == scalar_kind::comparison && condition.compared_by == comparator::equal);
}

std::optional<equality> as_equality(const scalar& condition, const relation& left, const relation& right) {
  if (!is_equality(condition)) return std::nullopt;
  for (const std::size_t first : {0, 1}) {
    const equality sides{&condition.operands[first], &condition.operands[1 - first]};
    if (can_compute(left, *sides[0]) && can_compute(right, *sides[1]) && !can_compute(right, *sides[0]) &&
        !can_compute(left, *sides[1])) {
      return sides;
    }
  }
  return std::nullopt;
}

scalar with_columns_replaced(scalar expression,
                             const std::function<std::optional<scalar>(const scalar& column)>& replacement) {
  if (expression.is_column()) return replacement(expression).value_or(expression);
  if (expression.is_constant()) return expression;
  for (auto& operand : expression.operands) {
    expression.size -= operand.size;
    operand = with_columns_replaced(std::move(operand), replacement);
    expression.size += operand.size;
  }
  return expression;
}

std::optional<scalar> beneath(const op::compute& compute, const scalar& expression) {
  bool is_possible = true;
  std::size_t added = 0;
  scalar replaced = with_columns_replaced(expression, [&](const scalar& column) -> std::optional<scalar> {
    const auto found =
        std::ranges::find(compute.columns, column.column, &std::pair<column_id, scalar>::first);
    if (found == compute.columns.end() || !is_possible) return std::nullopt;
    scalar meaning = found->second;
    // The reference may have a collation of its own, which on a call could change what that computes.
    if (meaning.is_column() || meaning.is_constant()) meaning.type.rules = column.type.rules;
    added += meaning.size - 1;
    is_possible = meaning.type == column.type && added <= most_added_parts && is_harmless(meaning);
    return meaning;
  });
  return is_possible ? std::optional(std::move(replaced)) : std::nullopt;
}

void append_conditions(condition_list& conditions, condition_list more) {
  std::ranges::move(more, std::back_inserter(conditions));
}

}  // namespace sixty::sql::optimizer
