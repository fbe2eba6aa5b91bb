// The part of expression_binder that binds calls of users' scalar functions. One that is a single expression,
// or has queries, becomes an expression of its caller. Any other is run statement by statement for each row,
// on the nodes.
#include "actors/lib/functions/routine_name.hpp"
#include "actors/lib/sql/binder/assignments.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

constexpr std::uint32_t most_forks = 64;
constexpr std::size_t most_statements_inlined = 10'000;

sql_type result_of(const tsql::module_definition& function, const binding& own) {
  return resolve_type(function.result, 1, own.objects.default_collation());
}

scalar converted(scalar given, const sql_type& type, const binding& own, tsql::position where) {
  return held_to_code_page(implicit_cast(std::move(given), type, own.at(where)), own, where);
}

std::vector<routine_step> routine_of(const tsql::module_definition& function, binding own) {
  variable_map slots = declare_variables(function.code, own.objects);
  for (column_id slot = 0; const auto& each : function.code.variables) {
    scalar& variable = slots.at(name_key(each.name.text));
    variable = make_column(slot++, variable.type);
  }
  own.variables = &slots;
  const scope no_tables(nullptr);
  const expression_binder binder(own, no_tables, {});
  std::vector<routine_step> steps;
  std::vector<std::uint32_t> first_steps;
  const auto add = [&](routine_step::kind what, std::size_t target, const scalar& given) {
    steps.push_back({what, static_cast<std::uint32_t>(target), given});
  };
  for (const auto& each : function.code.instructions) {
    first_steps.push_back(steps.size());
    if (const auto* jump = std::get_if<tsql::jump_statement>(&each.what)) {
      add(routine_step::kind::jump_unless, jump->target,
          jump->unless ? binder.bind_condition(*jump->unless) : make_integer(0));
    } else if (const auto* result = std::get_if<tsql::return_statement>(&each.what)) {
      add(routine_step::kind::finish, 0,
          converted(binder.bind_value(*result->value), result_of(function, own), own, each.where));
    } else {
      for (const auto& item : std::get<tsql::query_statement>(each.what).body.block.items) {
        const scalar& slot = slots.at(name_key(item.assigned));
        add(routine_step::kind::assign, slot.column,
            converted(binder.bind_value(item.value), slot.type, own, each.where));
      }
    }
  }
  first_steps.push_back(steps.size());
  add(routine_step::kind::finish, 0, scalar());
  for (auto& step : steps) {
    step.target = step.what == routine_step::kind::jump_unless ? first_steps[step.target] : step.target;
  }
  return steps;
}

scalar call_routine(const tsql::module_definition& function, std::vector<scalar> arguments,
                    const binding& own) {
  // A call needs an operand, and as a NULL this one is what the first variable would be anyway.
  if (arguments.empty()) arguments.push_back(make_integer(std::nullopt));
  scalar call = make_node(scalar_kind::call, result_of(function, own), std::move(arguments));
  call.called = operation::routine;
  call.routine = {function.name.parts.back(),
                  std::make_shared<const std::vector<routine_step>>(routine_of(function, own))};
  call.function = functions::routine_name(*call.routine.steps);
  if (std::ranges::all_of(call.operands, &scalar::is_constant) && !is_volatile(call)) {
    attempt([&] { call = make_constant(evaluate(call), call.type); });
  }
  return call;
}

scalar unless_any_null(const std::vector<scalar>& arguments, scalar result) {
  std::vector<scalar> branches;
  for (const auto& each : arguments) {
    branches.push_back(make_condition(scalar_kind::is_null, {each}));
    branches.push_back(make_constant({}, result.type));
  }
  const sql_type type = branches.emplace_back(std::move(result)).type;
  return branches.size() == 1 ? std::move(branches[0])
                              : make_node(scalar_kind::choice, type, std::move(branches));
}

bool mentions_row_count(const view_entry& function) {
  return ascii_upper(function.text).find("@@ROWCOUNT") != std::string::npos ||
         ascii_upper(function.text).find("ROWCOUNT_BIG") != std::string::npos;
}

/// The number of rows for which a SELECT sets its variables.
tsql::expression count_of(const tsql::query& select) {
  if (select.block.from.empty() && !select.block.filter) return tsql::parse_default("1");
  auto rows = std::make_shared<tsql::query>(split_assignments(select).rows);
  for (std::size_t i = 0; i < rows->block.items.size(); ++i)
    rows->block.items[i].alias = fmt::format("c{}", i);
  if (!rows->block.top && !rows->offset) rows->order_by.clear();
  tsql::expression counted = tsql::parse_default("(SELECT COUNT(*) FROM (SELECT 1) assigned)");
  auto counting = std::make_shared<tsql::query>(*counted.subquery);
  counting->block.from[0].subquery = std::move(rows);
  counted.subquery = std::move(counting);
  return counted;
}

}  // namespace

scalar expression_binder::bind_user_function(const tsql::expression& call) const {
  const found_table found = function_named({call.name, call.where}, "FN", context_);
  const auto given = bind_values(call.operands);
  scalar result;
  within_module(
      found, context_, call.where, [&](const tsql::module_definition& function, const binding& own) {
        variable_map variables = with_arguments(function.code, given, own, call.where);
        std::vector<scalar> arguments;
        for (const auto& each : std::span(function.code.variables).first(given.size())) {
          arguments.push_back(held_to_code_page(variables.at(name_key(each.name.text)), own, call.where));
        }
        const bool counts_rows = mentions_row_count(*found.view);
        if (counts_rows) variables[name_key(row_count_variable)] = make_integer(0);
        // An argument is worked out wherever the function's text has it.
        if ((function.has_queries || counts_rows) && std::ranges::any_of(arguments, is_volatile))
          tsql::fail_unsupported(call.where, "NEWID() in an argument of a function that has queries");
        const bool is_one_expression =
            function.code.instructions.size() == 1 && std::ranges::none_of(arguments, is_volatile);
        // Only constants can show where a recursion ends.
        const bool may_recurse =
            function.calls_functions && std::ranges::all_of(arguments, &scalar::is_constant);
        const scope no_tables(nullptr);
        clause_parts parts = parts_;
        if (parts.found == nullptr) parts.found = parts.ungrouped;
        result = function.has_queries || counts_rows || is_one_expression || may_recurse
                     ? expression_binder(own, no_tables, parts).bind_inlined(function, 0, variables, 0)
                     : call_routine(function, arguments, own);
        if (function.skips_nulls) result = unless_any_null(arguments, std::move(result));
      });
  result.notes = {};
  return result;
}

scalar expression_binder::bind_inlined(const tsql::module_definition& function, std::size_t next,
                                       variable_map variables, std::uint32_t forks) const {
  binding own = context_;
  own.variables = &variables;
  const expression_binder binder(own, names_, parts_);
  const sql_type type = result_of(function, own);
  const auto count = variables.find(name_key(row_count_variable));
  const bool counts_rows = count != variables.end();
  for (std::size_t taken = 0; next < function.code.instructions.size(); ++taken) {
    const tsql::instruction& each = function.code.instructions[next++];
    if (taken > most_statements_inlined || forks > most_forks ||
        ++own.statement.queries_bound > 10 * most_statements_inlined) {
      tsql::fail_unsupported(each.where,
                             "so long a loop, or so many choices, in a function that has queries");
    }
    if (const auto* result = std::get_if<tsql::return_statement>(&each.what)) {
      return converted(binder.bind_value(*result->value), type, own, each.where);
    }
    if (const auto* query = std::get_if<tsql::query_statement>(&each.what)) {
      const bool recounts = counts_rows && !query->is_declaration;
      const scalar rows = recounts ? binder.bind_value(count_of(query->body)) : scalar();
      for (const auto& item : as_expressions(query->body)) {
        assign(variables, item.assigned, binder.bind_value(item.value), context_.at(each.where));
      }
      if (recounts) count->second = rows;
      continue;
    }
    const auto& jump = std::get<tsql::jump_statement>(each.what);
    scalar condition = jump.unless ? binder.bind_condition(*jump.unless) : make_integer(0);
    if (counts_rows && jump.unless) count->second = make_integer(0);
    if (value known; columns_of(condition).empty() && !attempt([&] { known = evaluate(condition); })) {
      next = !known.null && known.exact != 0 ? next : jump.target;
      continue;
    }
    const auto branch = [&](std::size_t from, int outcome) {
      const scalar taken_one =
          make_node(scalar_kind::choice, make_integer(0).type, {condition, make_integer(1), make_integer(0)});
      return guarding([&] { return bind_inlined(function, from, variables, forks + 1); },
                      [&] {
                        return make_comparison(comparator::equal, taken_one, make_integer(outcome),
                                               context_.at(each.where));
                      });
    };
    return make_node(scalar_kind::choice, type, {condition, branch(next, 1), branch(jump.target, 0)});
  }
  return make_constant({}, type);
}

}  // namespace sixty::sql::binder
