#include "actors/lib/sql/binder/expression_binder.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/functions.hpp"
#include "actors/lib/sql/binder/literals.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/values/decimal.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using kind = tsql::expression_kind;
using tsql::fail_at;

const std::map<std::string, operation> arithmetic_operations{
    {"+", operation::add},    {"-", operation::subtract}, {"*", operation::multiply},
    {"/", operation::divide}, {"%", operation::modulo},   {"&", operation::bit_and},
    {"|", operation::bit_or}, {"^", operation::bit_xor}};

const std::map<std::string, comparator> comparators{
    {"=", comparator::equal},   {"<>", comparator::not_equal},        {"!=", comparator::not_equal},
    {"<", comparator::less},    {"<=", comparator::less_or_equal},    {"!>", comparator::less_or_equal},
    {">", comparator::greater}, {">=", comparator::greater_or_equal}, {"!<", comparator::greater_or_equal}};

comparator opposite_of(comparator by) {
  using enum comparator;
  constexpr std::array opposites{not_equal, equal, greater_or_equal, greater, less_or_equal, less};
  return opposites.at(static_cast<std::size_t>(by));
}

bool has_only_null_results(const tsql::expression& choice) {
  const auto& parts = choice.operands;
  for (std::size_t i = choice.kind == kind::simple_case ? 2 : 1; i < parts.size(); i += 2) {
    if (parts[i].kind != kind::null) return false;
  }
  return parts.back().kind == kind::null;
}

/// Whether `part` is `whole`, or gives it its text with no comparison on the way. They are told by their
/// positions, since IIF is bound as a copy.
bool passes_on_text_of(const tsql::expression& whole, const tsql::expression& part) {
  constexpr std::array<std::string_view, 6> passing{"+",      "CHOOSE",    "COALESCE",
                                                    "CONCAT", "CONCAT_WS", "ISNULL"};
  const std::string name = ascii_upper(whole.text);
  const bool is_choice = whole.kind == kind::searched_case || whole.kind == kind::simple_case ||
                         (whole.kind == kind::call && name == "IIF");
  if (!is_choice && whole.kind != kind::cast && std::ranges::count(passing, name) == 0) return false;
  if (whole.where.line == part.where.line && whole.where.column == part.where.column) return true;
  for (std::size_t i = 0; i < whole.operands.size(); ++i) {
    const bool is_compared =
        whole.kind == kind::simple_case && (i == 0 || (i % 2 == 1 && i + 1 < whole.operands.size()));
    if (!is_compared && passes_on_text_of(whole.operands[i], part)) return true;
  }
  return false;
}

/// Whether `wanted` is the position of the first true condition. It is their count if none is.
scalar first_true_is(const std::vector<scalar>& conditions, std::size_t wanted) {
  const sql_type type = sql_type::of(type_id::int_);
  const auto number = [&](std::size_t n) { return make_constant(value::of_exact(n), type); };
  std::vector<scalar> operands;
  for (const auto& condition : conditions) {
    const std::size_t position = operands.size() / 2;
    operands.push_back(condition);
    operands.push_back(number(position));
  }
  operands.push_back(number(conditions.size()));
  return make_comparison(comparator::equal, make_node(scalar_kind::choice, type, std::move(operands)),
                         number(wanted), without_dates());
}

}  // namespace

/// A subquery is computed beneath its clause, for every row, and must not fail for the rows that do not reach
/// it.
scalar expression_binder::guarding(const std::function<scalar()>& bind,
                                   const std::function<scalar()>& is_reached) const {
  const std::size_t first = parts_.found == nullptr ? 0 : parts_.found->size();
  scalar bound = bind();
  if (parts_.found == nullptr || parts_.found->size() == first) return bound;
  const scalar guard = is_reached();
  // Windows and the columns behind a computed grouping key do not exist where subqueries are computed.
  const bool is_known = (parts_.windows == nullptr || parts_.windows->empty()) &&
                        (parts_.groups == nullptr || !parts_.groups->has_computed_key());
  if (is_known && !is_volatile(guard)) parts_.found->guard_from(first, guard);
  return bound;
}

std::vector<scalar> expression_binder::bind_fallbacks(
    const std::vector<tsql::expression>& expressions) const {
  std::vector<scalar> bound;
  const auto are_null = [&] {
    std::vector<scalar> tests;
    tests.reserve(bound.size());
    for (const auto& each : bound) tests.push_back(make_condition(scalar_kind::is_null, {each}));
    return make_condition(scalar_kind::conjunction, std::move(tests));
  };
  bound.reserve(expressions.size());
  for (const auto& each : expressions) {
    bound.push_back(bound.empty() ? bind_value(each) : guarding([&] { return bind_value(each); }, are_null));
  }
  return bound;
}

std::vector<scalar> expression_binder::bind_values(const std::vector<tsql::expression>& expressions) const {
  std::vector<scalar> bound;
  bound.reserve(expressions.size());
  for (const auto& each : expressions) bound.push_back(bind_value(each));
  return bound;
}

scalar expression_binder::bind_value(const tsql::expression& expression) const {
  context_.types().stop_if_cancelled();
  switch (expression.kind) {
    case kind::null:
    case kind::number:
    case kind::string:
    case kind::national_string:
    case kind::binary: return held_to_code_page(bind_literal(expression, rules_), context_, expression.where);
    case kind::column: return bind_column(expression);
    case kind::variable: return held_to_code_page(bind_variable(expression), context_, expression.where);
    case kind::default_value: return {.notes = {.is_untyped = true, .is_default = true}};
    case kind::unary: return bind_unary(expression);
    case kind::arithmetic: {
      auto sides = bind_values(expression.operands);
      settle_collations(expression, sides);
      return make_arithmetic(arithmetic_operations.at(expression.text), std::move(sides[0]),
                             std::move(sides[1]), context_.at(expression.where));
    }
    case kind::cast: return held_to_code_page(bind_cast(expression), context_, expression.where);
    case kind::collate: return bind_collate(expression);
    case kind::time_zone: return bind_builtin(*functions::find_builtin("at_time_zone"), expression, *this);
    case kind::searched_case:
    case kind::simple_case: return bind_case(expression);
    case kind::call: return bind_call(expression);
    case kind::subquery: {
      const bound_select rows = bind_inner_query(expression);
      return parts_.found->add_scalar(rows, context_.types());
    }
    case kind::star:
      fail_at(expression.where, errc::syntax,
              "Incorrect syntax near '*'. It stands only in a select list or COUNT.");
    default:
      fail_at(expression.where, errc::syntax,
              "Incorrect syntax near '{}'. A condition is not a value; put it in a CASE.", expression.text);
  }
}

scalar expression_binder::bind_column(const tsql::expression& expression) const {
  const bool may_be_function = expression.name.size() == 1 && same_word(expression.name[0], "USER");
  if (may_be_function && attempt([&] { names_.resolve(expression); })) {
    return bind_call({kind::call, expression.where, "CURRENT_USER"});
  }
  const auto [column, is_outer] = names_.resolve(expression);
  scalar reference = reference_to(column, context_.types());
  reference.is_outer = is_outer;
  return reference;
}

scalar expression_binder::bind_variable(const tsql::expression& expression) const {
  const scalar* found =
      context_.variables != nullptr ? find_named(*context_.variables, expression.text) : nullptr;
  if (found == nullptr) {
    fail_at(expression.where, errc::unknown_variable, "The variable {} cannot be used here.",
            expression.text);
  }
  scalar given = context_.depth > context_.variables_depth ? as_outer(*found) : *found;
  given.notes = {.is_untyped = given.notes.is_untyped};
  return given;
}

std::vector<scalar> expression_binder::bind_star(const tsql::expression& star) const {
  std::vector<scalar> all;
  for (const auto& column : names_.expand(star)) all.push_back(reference_to(column, context_.types()));
  return all;
}

scalar expression_binder::bind_unary(const tsql::expression& expression) const {
  scalar operand = bind_value(expression.operands[0]);
  if (expression.text == "+" || operand.notes.is_untyped) return operand;
  if (expression.text == "~") {
    // Exclusive or with all ones, which is -1 in a signed type.
    const values::exact_range range = values::range_of(operand.type);
    scalar ones = make_constant(value::of_exact(range.least < 0 ? -1 : range.greatest), operand.type);
    return make_arithmetic(operation::bit_xor, std::move(operand), std::move(ones),
                           context_.at(expression.where));
  }
  if (!operand.type.is_number() || operand.type.id == type_id::bit) {
    fail_at(expression.where, errc::bad_operand, "The type {} is invalid for the minus operator.",
            name_of(operand.type.id));
  }
  const sql_type result =
      operand.type.id == type_id::tinyint ? sql_type::of(type_id::smallint) : operand.type;
  const bool is_literal = operand.notes.is_literal;
  scalar negated = make_call(operation::negate, result, list_of(std::move(operand)));
  negated.notes.is_literal = negated.notes.is_never_null = is_literal;
  return negated;
}

scalar expression_binder::bind_cast(const tsql::expression& expression) const {
  constexpr std::int32_t default_length = 30;
  scalar operand = bind_value(expression.operands[0]);
  const sql_type type =
      resolve_type(expression.type, default_length, operand.type.is_text() ? operand.type.rules : rules_);
  const operation how =
      ascii_lower(expression.text).starts_with("try") ? operation::try_cast : operation::cast;
  if (ascii_lower(expression.text).ends_with("parse"))
    return bind_parse(std::move(operand), type, expression, *this);
  scalar cast = explicit_cast(operand, type, how, context_.at(expression.where));
  if (expression.operands.size() == 1 || operand.notes.is_untyped) return cast;
  scalar style = implicit_cast(bind_value(expression.operands[1]), sql_type::of(type_id::int_),
                               context_.at(expression.where));
  return make_spelt_cast(how, type, list_of(std::move(operand), std::move(style)),
                         context_.at(expression.where).dates);
}

void expression_binder::settle_collations(const tsql::expression& expression,
                                          std::vector<scalar>& operands) const {
  if (parts_.collated == nullptr || !passes_on_text_of(*parts_.collated, expression)) return;
  std::optional<collation> first;
  for (auto& each : operands) {
    if (!each.type.is_text() || each.notes.collated_by != collation_source::column) continue;
    if (!first) first = each.type.rules;
    each.type.rules = *first;
  }
}

scalar expression_binder::bind_collate(const tsql::expression& expression) const {
  clause_parts parts = parts_;
  parts.collated = &expression.operands.front();
  scalar operand = expression_binder(context_, names_, parts).bind_value(*parts.collated);
  if (!operand.type.is_text()) {
    fail_at(expression.where, errc::collation_on_non_text, "COLLATE applies to text, not {}.",
            name_of(operand.type.id));
  }
  operand.type.rules =
      same_word(expression.text, "DATABASE_DEFAULT") || same_word(expression.text, "CATALOG_DEFAULT")
          ? rules_
          : resolve_collation({expression.text, expression.where});
  operand.notes.collated_by = collation_source::explicit_clause;
  return operand;
}

scalar expression_binder::bind_case(const tsql::expression& expression) const {
  const auto& parts = expression.operands;
  const auto tested =
      expression.kind == kind::simple_case ? std::optional(bind_value(parts[0])) : std::nullopt;
  std::vector<scalar> conditions;
  std::vector<scalar> results;
  // The branch that is being bound is the next that has no result.
  const auto is_reached = [&] { return first_true_is(conditions, results.size()); };
  for (std::size_t i = tested ? 1 : 0; i + 1 < parts.size(); i += 2) {
    const auto bind_test = [&] {
      return tested ? make_comparison(comparator::equal, *tested, bind_value(parts[i]),
                                      context_.at(parts[i].where))
                    : bind_condition(parts[i]);
    };
    conditions.push_back(conditions.empty() ? bind_test() : guarding(bind_test, is_reached));
    results.push_back(guarding([&] { return bind_value(parts[i + 1]); }, is_reached));
  }
  results.push_back(guarding([&] { return bind_value(parts.back()); }, is_reached));
  // A CASE that the binder made itself has no text.
  if (!expression.text.empty() && has_only_null_results(expression)) {
    context_.objects.beyond_synapse(expression.where, "a CASE or IIF whose every result is a bare NULL");
  }
  settle_collations(expression, results);
  const sql_type type = unify(results, context_.at(expression.where));
  std::vector<scalar> operands;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i < conditions.size()) operands.push_back(std::move(conditions[i]));
    operands.push_back(std::move(results[i]));
  }
  return make_node(scalar_kind::choice, type, std::move(operands));
}

bound_select expression_binder::bind_inner_query(const tsql::expression& expression) const {
  if (parts_.found == nullptr) {
    fail_at(expression.where, errc::misplaced_subquery,
            "A subquery cannot stand here, as it cannot in an aggregate or in GROUP BY.");
  }
  bound_select rows = bind_subquery(*expression.subquery, context_.inside(names_, this));
  if (expression.kind != kind::exists && rows.outputs.size() != 1) {
    fail_at(expression.where, errc::subquery_too_wide,
            "This subquery has to give one column, and it gives {}.", rows.outputs.size());
  }
  return rows;
}

scalar expression_binder::bind_quantified(const tsql::expression& expression, bool is_negated) const {
  // It holds for all rows if the opposite holds for none.
  const bool is_all = expression.kind == kind::all;
  const comparator by = comparators.at(expression.text);
  const scalar tested = bind_value(expression.operands[0]);
  const bound_select rows = bind_inner_query(expression);
  scalar any = parts_.found->add_any(tested, is_all ? opposite_of(by) : by, rows, is_negated != is_all,
                                     context_.types(), context_.at(expression.where));
  return is_all ? make_not(std::move(any)) : any;
}

scalar expression_binder::bind_like(const tsql::expression& expression) const {
  auto operands = bind_values(expression.operands);
  for (auto& operand : operands) operand = as_text(std::move(operand), rules_, context_.at(expression.where));
  agree_on_collation(operands, expression.where);
  return call_by_characters(operation::like, sql_type::of(type_id::bit), std::move(operands), "");
}

scalar expression_binder::bind_condition(const tsql::expression& expression, bool is_negated) const {
  switch (expression.kind) {
    case kind::conjunction:
    case kind::disjunction: {
      std::vector<scalar> conditions;
      conditions.reserve(expression.operands.size());
      for (const auto& each : expression.operands) conditions.push_back(bind_condition(each, is_negated));
      return make_condition(
          expression.kind == kind::conjunction ? scalar_kind::conjunction : scalar_kind::disjunction,
          std::move(conditions));
    }
    case kind::negation: return make_not(bind_condition(expression.operands[0], !is_negated));
    case kind::any:
    case kind::all: return bind_quantified(expression, is_negated);
    case kind::exists: {
      relation_ptr rows = bind_inner_query(expression).root;
      // What it selects does not matter, and would only stand between the planner and its filter.
      while (rows->as<op::compute>() != nullptr) rows = rows->inputs[0];
      return parts_.found->add_exists(std::move(rows), context_.types());
    }
    case kind::is_null: return make_condition(scalar_kind::is_null, bind_values(expression.operands));
    case kind::is_distinct: {
      auto sides = bind_values(expression.operands);
      return make_not(make_same(std::move(sides[0]), std::move(sides[1]), context_.at(expression.where)));
    }
    case kind::like: return bind_like(expression);
    case kind::comparison: {
      auto sides = bind_values(expression.operands);
      return make_comparison(comparators.at(expression.text), std::move(sides[0]), std::move(sides[1]),
                             context_.at(expression.where));
    }
    case kind::between: {
      const auto parts = bind_values(expression.operands);
      return make_condition(scalar_kind::conjunction,
                            list_of(make_comparison(comparator::greater_or_equal, parts[0], parts[1],
                                                    context_.at(expression.where)),
                                    make_comparison(comparator::less_or_equal, parts[0], parts[2],
                                                    context_.at(expression.where))));
    }
    case kind::in_list: {
      auto members = bind_values(expression.operands);
      unify_for_comparison(members, context_.at(expression.where));
      return make_condition(scalar_kind::in_list, std::move(members));
    }
    default:
      bind_value(expression);  // Its own error, if it has one, says more.
      fail_at(expression.where, errc::not_a_condition,
              "A condition is expected here, and this is a value. Compare it with something.");
  }
}

scalar bind_alone(const tsql::expression& expression, const binding& context) {
  return expression_binder(context, scope(nullptr), {}).bind_value(expression);
}

value value_of(const tsql::expression& expression, const sql_type& type, const binding& context) {
  return evaluate(implicit_cast(bind_alone(expression, context), type, context.at(expression.where)));
}

}  // namespace sixty::sql::binder
