#include "actors/lib/sql/optimizer/split_disjunction.hpp"

#include "actors/lib/sql/optimizer/simplify_conditions.hpp"

namespace sixty::sql::optimizer {
namespace {

std::optional<scalar> required_of(const relation& rows, const scalar& condition) {
  if (can_compute(rows, condition) && is_harmless(condition)) return condition;
  const bool is_or = condition.kind == scalar_kind::disjunction;
  if (!is_or && condition.kind != scalar_kind::conjunction) return std::nullopt;
  condition_list parts;
  for (const auto& operand : condition.operands) {
    auto part = required_of(rows, operand);
    if (!part && is_or) return std::nullopt;
    if (part) parts.push_back(std::move(*part));
  }
  if (parts.empty()) return std::nullopt;
  return make_condition(condition.kind, std::move(parts));
}

}  // namespace

condition_list required_by_disjunctions(const condition_list& conditions, const relation& rows) {
  condition_list required;
  for (const auto& condition : conditions) {
    if (condition.kind != scalar_kind::disjunction) continue;
    if (auto part = required_of(rows, condition)) required.push_back(std::move(*part));
  }
  return simplify_conditions(std::move(required));
}

}  // namespace sixty::sql::optimizer
