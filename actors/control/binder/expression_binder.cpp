#include "actors/control/binder/expression_binder.hpp"

#include <map>

#include "actors/control/binder/functions.hpp"
#include "actors/control/binder/literals.hpp"
#include "actors/control/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using kind = tsql::expression_kind;
using tsql::fail_at;

const std::map<std::string, operation> arithmetic_operations{{"+", operation::add},
                                                             {"-", operation::subtract},
                                                             {"*", operation::multiply},
                                                             {"/", operation::divide},
                                                             {"%", operation::modulo}};

const std::map<std::string, comparator> comparators{
    {"=", comparator::equal},   {"<>", comparator::not_equal},        {"!=", comparator::not_equal},
    {"<", comparator::less},    {"<=", comparator::less_or_equal},    {"!>", comparator::less_or_equal},
    {">", comparator::greater}, {">=", comparator::greater_or_equal}, {"!<", comparator::greater_or_equal}};

}  // namespace

std::vector<scalar> expression_binder::bind_values(const std::vector<tsql::expression>& expressions) const {
  std::vector<scalar> bound;
  bound.reserve(expressions.size());
  for (const auto& each : expressions) bound.push_back(bind_value(each));
  return bound;
}

scalar expression_binder::bind_value(const tsql::expression& expression) const {
  switch (expression.kind) {
    case kind::null:
    case kind::number:
    case kind::string:
    case kind::national_string:
    case kind::binary: return bind_literal(expression, rules_);
    case kind::column: return types_.reference(names_.resolve(expression));
    case kind::unary: return bind_unary(expression);
    case kind::arithmetic: {
      auto sides = bind_values(expression.operands);
      return make_arithmetic(arithmetic_operations.at(expression.text), std::move(sides[0]),
                             std::move(sides[1]), expression.where);
    }
    case kind::cast: return bind_cast(expression);
    case kind::collate: return bind_collate(expression);
    case kind::searched_case:
    case kind::simple_case: return bind_case(expression);
    case kind::call:
      if (is_aggregate(expression)) return bind_aggregate(expression);
      check_function_exists(expression);
      return bind_function(expression, bind_values(expression.operands), rules_);
    case kind::star:
      fail_at(expression.where, errc::syntax,
              "Incorrect syntax near '*'. It stands only in a select list or COUNT.");
    default:
      fail_at(expression.where, errc::syntax,
              "Incorrect syntax near '{}'. A condition is not a value; put it in a CASE.", expression.text);
  }
}

scalar expression_binder::bind_unary(const tsql::expression& expression) const {
  scalar operand = bind_value(expression.operands[0]);
  if (expression.text == "+" || operand.is_untyped) return operand;
  if (!operand.type.is_number() || operand.type.id == type_id::bit) {
    fail_at(expression.where, errc::bad_operand, "The type {} is invalid for the minus operator.",
            name_of(operand.type.id));
  }
  const sql_type result =
      operand.type.id == type_id::tinyint ? sql_type::of(type_id::smallint) : operand.type;
  const bool is_literal = operand.is_literal;
  scalar negated = make_call(operation::negate, result, list_of(std::move(operand)));
  negated.is_literal = is_literal;
  return negated;
}

scalar expression_binder::bind_cast(const tsql::expression& expression) const {
  constexpr std::int32_t default_length = 30;
  scalar operand = bind_value(expression.operands[0]);
  const sql_type type =
      resolve_type(expression.type, default_length, operand.type.is_text() ? operand.type.rules : rules_);
  const operation how =
      ascii_lower(expression.text).starts_with("try") ? operation::try_cast : operation::cast;
  return explicit_cast(std::move(operand), type, how, expression.where);
}

scalar expression_binder::bind_collate(const tsql::expression& expression) const {
  scalar operand = bind_value(expression.operands[0]);
  if (!operand.type.is_text()) {
    fail_at(expression.where, errc::collation_on_non_text, "COLLATE applies to text, not {}.",
            name_of(operand.type.id));
  }
  operand.type.rules = same_word(expression.text, "DATABASE_DEFAULT")
                           ? rules_
                           : resolve_collation({expression.text, expression.where});
  operand.collated_by = collation_source::explicit_clause;
  return operand;
}

scalar expression_binder::bind_case(const tsql::expression& expression) const {
  const auto& parts = expression.operands;
  const auto tested =
      expression.kind == kind::simple_case ? std::optional(bind_value(parts[0])) : std::nullopt;
  std::vector<scalar> conditions;
  std::vector<scalar> results;
  for (std::size_t i = tested ? 1 : 0; i + 1 < parts.size(); i += 2) {
    conditions.push_back(
        tested ? make_comparison(comparator::equal, *tested, bind_value(parts[i]), parts[i].where)
               : bind_condition(parts[i]));
    results.push_back(bind_value(parts[i + 1]));
  }
  results.push_back(bind_value(parts.back()));
  const sql_type type = unify(results, expression.where);
  std::vector<scalar> operands;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i < conditions.size()) operands.push_back(std::move(conditions[i]));
    operands.push_back(std::move(results[i]));
  }
  return make_node(scalar_kind::choice, type, std::move(operands));
}

scalar expression_binder::bind_aggregate(const tsql::expression& call) const {
  const std::string name = ascii_upper(call.text);
  if (groups_ == nullptr) {
    fail_at(call.where, errc::misplaced_aggregate,
            "{} cannot stand here. Aggregates go in the select list, HAVING or ORDER BY, and do not nest.",
            name);
  }
  if (call.operands.size() != 1) fail_at(call.where, errc::argument_count, "{} takes 1 argument.", name);
  const tsql::expression& argument = call.operands[0];
  if (name.starts_with("COUNT") && argument.kind == kind::star && argument.name.empty() && !call.distinct) {
    return groups_->add_aggregate(call, std::nullopt);
  }
  return groups_->add_aggregate(call, expression_binder(names_, types_, rules_).bind_value(argument));
}

scalar expression_binder::bind_like(const tsql::expression& expression) const {
  auto operands = bind_values(expression.operands);
  for (auto& operand : operands) operand = as_text(std::move(operand), rules_, expression.where);
  agree_on_collation(operands, expression.where);
  return make_call(operation::like, sql_type::of(type_id::bit), std::move(operands));
}

scalar expression_binder::bind_condition(const tsql::expression& expression) const {
  const auto connect = [&](scalar_kind how) {
    std::vector<scalar> conditions;
    conditions.reserve(expression.operands.size());
    for (const auto& each : expression.operands) conditions.push_back(bind_condition(each));
    return make_condition(how, std::move(conditions));
  };
  switch (expression.kind) {
    case kind::conjunction: return connect(scalar_kind::conjunction);
    case kind::disjunction: return connect(scalar_kind::disjunction);
    case kind::negation: return connect(scalar_kind::negation);
    case kind::is_null: return make_condition(scalar_kind::is_null, bind_values(expression.operands));
    case kind::like: return bind_like(expression);
    case kind::comparison: {
      auto sides = bind_values(expression.operands);
      return make_comparison(comparators.at(expression.text), std::move(sides[0]), std::move(sides[1]),
                             expression.where);
    }
    case kind::between: {
      const auto parts = bind_values(expression.operands);
      return make_condition(
          scalar_kind::conjunction,
          list_of(make_comparison(comparator::greater_or_equal, parts[0], parts[1], expression.where),
                  make_comparison(comparator::less_or_equal, parts[0], parts[2], expression.where)));
    }
    case kind::in_list: {
      auto members = bind_values(expression.operands);
      unify_for_comparison(members, expression.where);
      return make_condition(scalar_kind::in_list, std::move(members));
    }
    default:
      bind_value(expression);  // Its own error, if it has one, says more.
      fail_at(expression.where, errc::not_a_condition,
              "A condition is expected here, and this is a value. Compare it with something.");
  }
}

}  // namespace sixty
