#include "actors/lib/sql/ir/scalar.hpp"

#include <algorithm>

#include "actors/lib/functions/expression_facts.hpp"
#include "actors/lib/functions/expression_value.hpp"
#include "messages/base/error.hpp"

namespace sixty::sql {
namespace {

constexpr std::size_t max_scalar_size = 50'000;

}  // namespace

scalar make_column(column_id id, const sql_type& type) {
  return {.kind = scalar_kind::column, .type = type, .column = id, .notes = {collation_source::column}};
}

scalar make_constant(value constant, const sql_type& type) {
  return {.type = type, .constant = std::move(constant)};
}

scalar make_integer(std::optional<int128> number, type_id id) {
  return make_constant(number ? value::of_exact(*number) : value(), sql_type::of(id));
}

scalar make_node(scalar_kind kind, const sql_type& type, std::vector<scalar> operands) {
  scalar made{kind, type, std::move(operands)};
  for (const auto& operand : made.operands) {
    made.size += operand.size;
    if (type.is_text() && operand.type.is_text()) {
      made.notes.collated_by = std::max(made.notes.collated_by, operand.notes.collated_by);
    }
  }
  if (made.size > max_scalar_size) {
    fail(errc::nesting_too_deep, "An expression has over {} parts. Break the statement into smaller ones.",
         max_scalar_size);
  }
  return made;
}

scalar make_condition(scalar_kind kind, std::vector<scalar> operands) {
  return make_node(kind, sql_type::of(type_id::bit), std::move(operands));
}

scalar make_call(operation name, const sql_type& result, std::vector<scalar> operands, std::string function) {
  scalar call = make_node(scalar_kind::call, result, std::move(operands));
  call.called = name;
  call.function = std::move(function);
  if (!std::ranges::all_of(call.operands, &scalar::is_constant) || is_volatile(call)) return call;
  std::vector<value> arguments;
  arguments.reserve(call.operands.size());
  for (const auto& operand : call.operands) arguments.push_back(operand.constant);
  scalar folded = make_constant({.null = std::ranges::any_of(arguments, &value::null)}, result);
  folded.notes.collated_by = call.notes.collated_by;
  if (!folded.constant.null &&
      attempt([&] { functions::make_kernel(signature_of(call))(arguments, folded.constant); })) {
    return call;
  }
  // A plan is copied outside any budget, so a text that has grown long is left for the step to make.
  std::size_t given_bytes = 0;
  for (const value& argument : arguments) given_bytes += argument.bytes.size();
  if (name == operation::builtin && folded.constant.bytes.size() > given_bytes + mebibyte) return call;
  // A key cannot be read back, so its value is kept for the distribution hash and for EXPLAIN.
  if (name == operation::comparison_key) folded.operands = std::move(call.operands);
  return folded;
}

scalar make_not(scalar condition) {
  if (condition.kind == scalar_kind::negation) return std::move(condition.operands[0]);
  if (condition.kind != scalar_kind::disjunction) {
    return make_condition(scalar_kind::negation, list_of(std::move(condition)));
  }
  for (auto& operand : condition.operands) operand = make_not(std::move(operand));
  return make_condition(scalar_kind::conjunction, std::move(condition.operands));
}

scalar make_cast(scalar operand, const sql_type& type) {
  if (operand.notes.is_untyped) return make_constant({}, type);
  if (operand.type == type) return operand;
  return make_call(operation::cast, type, list_of(std::move(operand)));
}

scalar make_comparable(scalar operand) {
  if (!functions::needs_comparison_key(operand.type)) return operand;
  const sql_type key_type = functions::comparison_key_type(operand.type);
  return make_call(operation::comparison_key, key_type, list_of(std::move(operand)));
}

void add_columns_of(const scalar& expression, column_set& found) {
  if (expression.is_column()) found.insert(expression.column);
  for (const auto& operand : expression.operands) add_columns_of(operand, found);
}

column_set columns_of(const scalar& expression) {
  column_set found;
  add_columns_of(expression, found);
  return found;
}

bool uses_own_column(const scalar& expression) {
  return expression.is_column() ? !expression.is_outer
                                : std::ranges::any_of(expression.operands, uses_own_column);
}

bool is_volatile(const scalar& expression) { return functions::is_volatile(expression); }

void add_conjuncts(scalar condition, std::vector<scalar>& conjuncts) {
  if (condition.kind == scalar_kind::conjunction) {
    for (auto& operand : condition.operands) add_conjuncts(std::move(operand), conjuncts);
    return;
  }
  // The OR stays whole. What all of its branches require is only said again, where the planner can use it.
  if (condition.kind == scalar_kind::disjunction && condition.operands[0].kind == scalar_kind::conjunction) {
    for (const auto& candidate : condition.operands[0].operands) {
      const auto requires_it = [&](const scalar& branch) {
        return branch.kind == scalar_kind::conjunction &&
               std::ranges::find(branch.operands, candidate) != branch.operands.end();
      };
      if (!is_volatile(candidate) && std::ranges::all_of(condition.operands, requires_it)) {
        conjuncts.push_back(candidate);
      }
    }
  }
  conjuncts.push_back(std::move(condition));
}

scalar as_outer(scalar expression) {
  expression.is_outer = expression.is_column();
  for (auto& operand : expression.operands) operand = as_outer(std::move(operand));
  return expression;
}

value evaluate(const scalar& expression) { return functions::value_of(expression); }

}  // namespace sixty::sql
