#include "actors/lib/functions/formulas.hpp"

#include <algorithm>

#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

using variables = std::span<const value>;
using evaluators = std::vector<row_evaluator>;

/// Nothing can interrupt a call, so this is what ends an endless loop.
constexpr std::uint64_t most_steps = 10'000'000;

value truth(bool holds) { return value::of_exact(holds ? 1 : 0); }
bool is_true(const value& condition) { return !condition.null && condition.exact != 0; }

value compare(const value& left, comparator by, const value& right, layout held) {
  if (left.null || right.null) return {};
  const std::partial_ordering order = held == layout::bytes ? left.bytes <=> right.bytes
                                      : held >= layout::f32 ? left.real <=> right.real
                                                            : left.exact <=> right.exact;
  const std::array holds{std::is_eq(order),   std::is_neq(order), std::is_lt(order),
                         std::is_lteq(order), std::is_gt(order),  std::is_gteq(order)};
  return truth(holds.at(static_cast<std::size_t>(by)));
}

/// AND or OR of conditions, up to the first that decides it.
value combine(std::size_t first, std::size_t end, bool deciding,
              const std::function<value(std::size_t)>& condition) {
  value whole = truth(!deciding);
  for (std::size_t i = first; i < end; ++i) {
    const value next = condition(i);
    if (!next.null && is_true(next) == deciding) return truth(deciding);
    whole.null |= next.null;
  }
  return whole;
}

value choose(const scalar& shape, const evaluators& parts, variables given) {
  if (shape.kind == scalar_kind::coalesce) {
    for (const auto& part : parts) {
      if (value next = part(given); !next.null) return next;
    }
    return {};
  }
  if (shape.kind == scalar_kind::choice) {
    std::size_t i = 0;
    while (i + 1 < parts.size() && !is_true(parts[i](given))) i += 2;
    return parts[std::min(i + 1, parts.size() - 1)](given);
  }
  const value key = parts[0](given);
  for (std::size_t i = 1; i < parts.size(); i += 2) {
    if (is_true(compare(key, comparator::equal, parts[i](given), layout::bytes))) return parts[i + 1](given);
  }
  return {};
}

value test(const scalar& shape, layout held, const evaluators& parts, variables given) {
  if (shape.kind == scalar_kind::conjunction || shape.kind == scalar_kind::disjunction) {
    return combine(0, parts.size(), shape.kind == scalar_kind::disjunction,
                   [&](std::size_t i) { return parts[i](given); });
  }
  const value first = parts[0](given);
  switch (shape.kind) {
    case scalar_kind::comparison: return compare(first, shape.compared_by, parts[1](given), held);
    case scalar_kind::in_list:
      return combine(1, parts.size(), true,
                     [&](std::size_t i) { return compare(first, comparator::equal, parts[i](given), held); });
    case scalar_kind::is_null: return truth(first.null);
    case scalar_kind::negation: return first.null ? first : truth(!is_true(first));
    default: {
      const value second = parts[1](given);
      return truth((first.null && second.null) || is_true(compare(first, comparator::equal, second, held)));
    }
  }
}

void describe(const scalar& expression, std::string& text) {
  const value& constant = expression.constant;
  text += fmt::format("({} {} {} {} {} {} {} {} {}", static_cast<int>(expression.kind),
                      static_cast<int>(expression.compared_by), expression.column,
                      engine_name(signature_of(expression)), constant.null, constant.exact, constant.real,
                      constant.bytes.size(), constant.bytes);
  for (const auto& operand : expression.operands) describe(operand, text);
  text += ')';
}

bool calls_new_guid(const scalar& expression) {
  return expression.is_call(operation::new_guid) ||
         (expression.is_call(operation::routine) && makes_guids(*expression.routine.steps)) ||
         std::ranges::any_of(expression.operands, calls_new_guid);
}

}  // namespace

row_evaluator make_evaluator(const scalar& expression) {
  if (expression.kind == scalar_kind::constant) {
    return [constant = expression.constant](variables /*given*/) { return constant; };
  }
  if (expression.kind == scalar_kind::column) {
    return [i = expression.column](variables given) { return i < given.size() ? given[i] : value(); };
  }
  evaluators parts;
  parts.reserve(expression.operands.size());
  for (const auto& operand : expression.operands) parts.push_back(make_evaluator(operand));
  if (expression.kind != scalar_kind::call) {
    return [shape = scalar{.kind = expression.kind, .compared_by = expression.compared_by},
            held = expression.operands[0].type.held_as(), parts = std::move(parts)](variables given) {
      return is_one_of(shape.kind, scalar_kind::choice, scalar_kind::coalesce, scalar_kind::lookup)
                 ? choose(shape, parts, given)
                 : test(shape, held, parts, given);
    };
  }
  return [compute = make_kernel(signature_of(expression)),
          takes_nulls = expression.called == operation::routine, parts = std::move(parts)](variables given) {
    std::vector<value> arguments;
    arguments.reserve(parts.size());
    for (const auto& part : parts) arguments.push_back(part(given));
    value result{.null = !takes_nulls && std::ranges::any_of(arguments, &value::null)};
    if (!result.null) compute(arguments, result);
    return result;
  };
}

kernel make_routine(const std::vector<routine_step>& steps) {
  std::vector<std::tuple<routine_step::kind, std::uint32_t, row_evaluator>> prepared;
  prepared.reserve(steps.size());
  for (const auto& [what, target, given] : steps) prepared.emplace_back(what, target, make_evaluator(given));
  return [prepared = std::move(prepared)](variables arguments, value& out) {
    std::vector<value> own(arguments.begin(), arguments.end());
    for (std::uint64_t next = 0, taken = 0; taken < most_steps; ++taken) {
      const auto& [what, target, compute] = prepared.at(next++);
      value computed = compute(own);
      if (what == routine_step::kind::finish) return void(out = std::move(computed));
      if (what == routine_step::kind::jump_unless) {
        next = is_true(computed) ? next : target;
      } else {
        own.resize(std::max<std::size_t>(own.size(), target + 1));
        own[target] = std::move(computed);
      }
    }
    fail(errc::recursion_too_deep,
         "A function ran {} statements for one row, which is the limit. Check that its loop ends.",
         with_commas(most_steps));
  };
}

bool makes_guids(const std::vector<routine_step>& steps) {
  return std::ranges::any_of(steps, calls_new_guid, &routine_step::given);
}

std::string routine_name(const std::vector<routine_step>& steps) {
  std::string text;
  for (const auto& [what, target, given] : steps) {
    text += fmt::format("{} {}", static_cast<int>(what), target);
    describe(given, text);
  }
  return fmt::format("f{:x}", std::hash<std::string>()(text));
}

std::string engine_name(const signature& call) {
  const auto spell = [](const sql_type& type) {
    return fmt::format("_{}p{}s{}l{}c{}", name_of(type.id), type.precision, type.scale, type.length + 1,
                       type.rules.counts);
  };
  std::string name = fmt::format("op{}{}{}", static_cast<int>(call.name), call.function, spell(call.result));
  for (const auto& argument : call.arguments) name += spell(argument);
  return name;
}

}  // namespace sixty::functions
