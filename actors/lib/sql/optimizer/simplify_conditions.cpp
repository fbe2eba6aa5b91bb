#include "actors/lib/sql/optimizer/simplify_conditions.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/column_test.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

/// Conditions are compared in pairs only up to here, so that planning grows gently.
constexpr std::size_t most_compared = 64;

scalar truth(bool holds) { return make_integer(holds ? 1 : 0, type_id::bit); }
bool always_holds(const scalar& condition) { return condition.is_constant() && !never_holds(condition); }

scalar combined(scalar_kind kind, condition_list parts) {
  if (parts.empty()) return truth(kind == scalar_kind::conjunction);
  return parts.size() == 1 ? std::move(parts[0]) : make_condition(kind, std::move(parts));
}

/// What an equality or a list compares with constants, if that is all that it does.
const scalar* listed_term(const scalar& condition) {
  const auto test = as_column_test(condition);
  if (test) return test->by == comparator::equal && !test->tested->is_constant() ? test->tested : nullptr;
  return is_list_of_constants(condition) ? condition.operands.data() : nullptr;
}

std::optional<scalar> as_one_list(const condition_list& branches) {
  const scalar* term = branches.size() < 2 ? nullptr : listed_term(branches[0]);
  const auto lists_term = [&](const scalar& branch) {
    const scalar* own = listed_term(branch);
    return own != nullptr && *own == *term;
  };
  if (term == nullptr || is_volatile(*term) || !std::ranges::all_of(branches, lists_term))
    return std::nullopt;
  condition_list operands{*term};
  for (const auto& branch : branches) {
    std::ranges::copy_if(branch.operands, std::back_inserter(operands), &scalar::is_constant);
  }
  return make_condition(scalar_kind::in_list, std::move(operands));
}

/// It holds for the same rows, given that `known` do, but may be FALSE where it was NULL.
scalar pruned(scalar condition, std::span<const scalar> known) {
  if (!is_volatile(condition) && std::ranges::find(known, condition) != known.end()) return truth(true);
  if (!is_one_of(condition.kind, scalar_kind::conjunction, scalar_kind::disjunction)) return condition;
  const bool is_or = condition.kind == scalar_kind::disjunction;
  condition_list parts;
  for (auto& operand : condition.operands) {
    scalar part = pruned(std::move(operand), known);
    if (part.is_constant() && always_holds(part) == is_or) return truth(is_or);
    if (part.kind == condition.kind) {
      append_conditions(parts, std::move(part.operands));
    } else if (!part.is_constant()) {
      parts.push_back(std::move(part));
    }
  }
  auto list = is_or ? as_one_list(parts) : std::nullopt;
  return list ? std::move(*list) : combined(condition.kind, std::move(parts));
}

/// Whether no value passes both `fixed`, which compares with a constant, and `other`.
bool contradict(const column_test& fixed, const scalar& other) {
  using enum comparator;
  const auto test = as_column_test(other);
  if (!test && !is_list_of_constants(other)) return false;
  if ((test ? *test->tested : other.operands[0]) != *fixed.tested || is_volatile(other)) return false;
  if (fixed.by == equal) {
    scalar tried = other;
    *std::ranges::find(tried.operands, *fixed.tested) = *fixed.constant;
    return never_holds(folded(std::move(tried)));
  }
  const sql_type& type = fixed.tested->type;
  if (!test || type.is_float() || type.held_as() == layout::bytes ||
      !is_one_of(fixed.by, less, less_or_equal) || !is_one_of(test->by, greater, greater_or_equal)) {
    return false;
  }
  const int128 highest = fixed.constant->constant.exact - (fixed.by == less ? 1 : 0);
  return highest < test->constant->constant.exact + (test->by == greater ? 1 : 0);
}

bool has_contradiction(const condition_list& conditions) {
  return conditions.size() <= most_compared && std::ranges::any_of(conditions, [&](const scalar& first) {
           const auto test = as_column_test(first);
           return test && std::ranges::any_of(conditions, [&](const scalar& other) {
                    return &other != &first && contradict(*test, other);
                  });
         });
}

}  // namespace

bool never_holds(const scalar& condition) {
  return condition.is_constant() && (condition.constant.null || condition.constant.exact == 0);
}

scalar folded(scalar expression) {
  if (expression.is_column() || expression.is_constant()) return expression;
  for (auto& operand : expression.operands) {
    expression.size -= operand.size;
    operand = folded(std::move(operand));
    expression.size += operand.size;
  }
  const auto is_null = [](const scalar& operand) { return operand.is_constant() && operand.constant.null; };
  if (expression.kind == scalar_kind::comparison && std::ranges::any_of(expression.operands, is_null)) {
    return make_constant({}, expression.type);
  }
  if (!std::ranges::all_of(expression.operands, &scalar::is_constant) || is_volatile(expression) ||
      expression.is_call(operation::routine)) {
    return expression;
  }
  if (expression.kind == scalar_kind::call) {
    return make_call(expression.called, expression.type, std::move(expression.operands), expression.function);
  }
  value result;
  if (attempt([&] { result = evaluate(expression); })) return expression;
  return make_constant(std::move(result), expression.type);
}

condition_list simplify_conditions(condition_list conditions) {
  condition_list parts;
  for (auto& condition : conditions) add_conjuncts(pruned(folded(std::move(condition)), {}), parts);
  condition_list kept;
  for (auto& part : parts) {
    scalar rest = pruned(std::move(part), std::span(kept).first(std::min(kept.size(), most_compared)));
    if (never_holds(rest)) return list_of(truth(false));
    if (rest.kind == scalar_kind::conjunction) {
      append_conditions(kept, std::move(rest.operands));
    } else if (!always_holds(rest)) {
      kept.push_back(std::move(rest));
    }
  }
  if (has_contradiction(kept)) return list_of(truth(false));
  return kept;
}

}  // namespace sixty::sql::optimizer
