#include "actors/control/binder/functions.hpp"

#include <algorithm>

#include "actors/control/binder/special_functions.hpp"
#include "actors/control/binder/typing.hpp"
#include "messages/base/words.hpp"
#include "messages/functions/builtin.hpp"

namespace sixty {
namespace {

using tsql::fail_at;

void check_count(const tsql::expression& call, std::size_t least, std::size_t most) {
  if (call.operands.size() >= least && call.operands.size() <= most) return;
  fail_at(call.where, errc::argument_count, "{} takes {}{}.", ascii_upper(call.text),
          most > least ? fmt::format("from {} to ", least) : "", counted(most, "argument"));
}

scalar bind_date_part(const tsql::expression& written) {
  const int part = written.kind == tsql::expression_kind::column && written.name.size() == 1
                       ? find_date_part(written.name[0])
                       : -1;
  if (part < 0) {
    fail_at(written.where, errc::unknown_date_part,
            "A date part, such as year, month or day, belongs here, without quotes.");
  }
  return make_constant(value::of_exact(part), sql_type::of(type_id::int_));
}

/// The type that a parameter of that letter wants for an argument of type `given`.
sql_type wanted_type(char letter, const sql_type& given) {
  switch (letter) {
    case 'i': return sql_type::of(type_id::int_);
    case 'l': return sql_type::of(type_id::bigint);
    case 'f': return sql_type::of(type_id::float_);
    case 'n':
      if (given.id == type_id::decimal) return given;
      return sql_type::of(given.is_integer() ? std::max(given.id, type_id::int_)
                          : given.is_money() ? type_id::money
                                             : type_id::float_);
    case 'd':
    case 'e':
      return given.is_temporal() ? given
                                 : sql_type::of(letter == 'd' && given.is_text() ? type_id::datetimeoffset
                                                                                 : type_id::datetime);
    case 'o': return given.id == type_id::datetimeoffset ? given : sql_type::of(type_id::datetimeoffset);
    default: return given;
  }
}

}  // namespace

scalar bind_builtin(const builtin& function, const tsql::expression& call, const expression_binder& binder) {
  check_count(
      call,
      std::ranges::count_if(function.parameters, [](char letter) { return letter != ascii_lower(letter); }),
      function.parameters.size());
  const collation rules = binder.context().objects.default_collation();
  std::vector<scalar> arguments;
  for (const auto& written : call.operands) {
    const char letter = ascii_lower(function.parameters[arguments.size()]);
    scalar next = letter == 'p' ? bind_date_part(written) : binder.bind_value(written);
    const sql_type wanted = wanted_type(letter, next.type);
    const bool takes_text = letter == 't' || (letter == 'b' && !next.type.is_binary());
    arguments.push_back(takes_text ? as_text(std::move(next), rules, written.where)
                                   : implicit_cast(std::move(next), wanted, written.where));
  }
  const session_options& options = binder.context().statement.session.options;
  if (function.name == "DATEPART" || function.name == "DATENAME") {
    arguments.push_back(make_integer(options.first_weekday));
  }
  if (function.name == "ISDATE") arguments.push_back(make_integer(static_cast<int>(options.dates)));
  // A NULL there asks for nothing to be inserted, or for rounding.
  if ((function.name == "STUFF" || function.name == "ROUND") &&
      arguments.size() == function.parameters.size()) {
    const sql_type type = arguments.back().type;
    arguments.back() =
        make_node(scalar_kind::coalesce, type, {arguments.back(), make_constant(value::of_exact(0), type)});
    if (arguments.back().operands[0].is_constant()) {
      arguments.back() = make_constant(evaluate(arguments.back()), type);
    }
  }
  agree_on_collation(arguments, call.where);
  std::vector<argument_facts> facts;
  facts.reserve(arguments.size());
  for (const auto& each : arguments) {
    facts.push_back({each.type, each.is_constant() ? &each.constant : nullptr});
  }
  sql_type result = function.result(facts);
  if (result.is_text()) {
    result.rules = !arguments.empty() && arguments[0].type.is_text() ? arguments[0].type.rules : rules;
  }
  scalar made = make_call(operation::builtin, result, std::move(arguments), std::string(function.name));
  // These two answer a question about their argument, and NULL is neither a number nor a date.
  if (function.name != "ISNUMERIC" && function.name != "ISDATE") return made;
  return make_node(scalar_kind::coalesce, result,
                   list_of(std::move(made), make_constant(value::of_exact(0), result)));
}

scalar bind_function(const tsql::expression& call, const expression_binder& binder) {
  const std::string name = ascii_upper(call.text);
  if (const builtin* found = find_builtin(name)) return bind_builtin(*found, call, binder);
  if (name == "IIF") {
    check_count(call, 3, 3);
    return binder.bind_value({tsql::expression_kind::searched_case, call.where, "", call.operands});
  }
  const auto special = special_functions().find(name);
  if (special == special_functions().end()) {
    fail_at(call.where, errc::unknown_function, "sixty does not support a function named {}.{}", name,
            suggestion(name, function_names()));
  }
  check_count(call, special->second.least_arguments, special->second.most_arguments);
  const bool stops_early = name == "COALESCE" || name == "ISNULL";
  const bool takes_all = name.ends_with("CHECKSUM") && call.operands.size() == 1 &&
                         call.operands[0].kind == tsql::expression_kind::star;
  call_site site{takes_all     ? binder.bind_star(call.operands[0])
                 : stops_early ? binder.bind_fallbacks(call.operands)
                               : binder.bind_values(call.operands),
                 binder.context(), call.where, call};
  return special->second.bind(site);
}

std::vector<std::string> function_names() {
  std::vector<std::string> names{"IIF"};
  for (const auto& each : builtins()) {
    if (each.name != ascii_lower(each.name)) names.emplace_back(each.name);
  }
  for (const auto& [name, function] : special_functions()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace sixty
