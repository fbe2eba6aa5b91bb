#include "actors/lib/sql/binder/functions.hpp"

#include <algorithm>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/language.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

void check_count(const tsql::expression& call, std::size_t least, std::size_t most) {
  if (call.operands.size() >= least && call.operands.size() <= most) return;
  fail_at(call.where, errc::argument_count, "{} takes {}{}.", ascii_upper(call.text),
          most > least ? fmt::format("from {} to ", least) : "", counted(most, "argument"));
}

scalar bind_date_part(const tsql::expression& written) {
  const bool is_word = written.kind == tsql::expression_kind::column && written.name.size() == 1;
  const int part = is_word ? functions::find_date_part(written.name[0]) : -1;
  if (part < 0) {
    fail_at(written.where, is_word ? errc::unknown_date_part : errc::date_part_not_a_word,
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
    case 's': return given.is_text() ? sql_type::of(type_id::datetime2) : given;
    case 'o': {
      sql_type zoned = sql_type::of(type_id::datetimeoffset);
      if (given.is_temporal()) zoned.scale = given.scale;
      return zoned;
    }
    case 'z': return given.is_text() ? given : sql_type::of(type_id::int_);
    default: return given;
  }
}

scalar session_culture(const binding& context) {
  const std::string_view name = functions::language_at(context.statement.session.options.language).culture;
  return make_constant(value::of_bytes(std::string(name)), any_text);
}

/// Some functions depend on a setting, which they take as one more argument.
void add_session_argument(std::string_view function, std::vector<scalar>& arguments, const binding& context) {
  if (function == "DATEPART" || function == "DATENAME" || function == "DATETRUNC") {
    arguments.push_back(make_integer(context.statement.session.options.first_weekday));
  }
  if (function == "FORMAT" && arguments.size() == 2) arguments.push_back(session_culture(context));
}

scalar zero_if_null(const scalar& given) {
  const scalar made =
      make_node(scalar_kind::coalesce, given.type, {given, make_constant(value::of_exact(0), given.type)});
  return given.is_constant() ? make_constant(evaluate(made), given.type) : made;
}

}  // namespace

scalar bind_builtin(const functions::builtin& function, const tsql::expression& call,
                    const expression_binder& binder) {
  check_count(
      call,
      std::ranges::count_if(function.parameters, [](char letter) { return letter != ascii_lower(letter); }),
      function.parameters.size());
  const collation rules = binder.context().objects.default_collation();
  std::vector<scalar> arguments;
  for (const auto& written : call.operands) {
    const char letter = ascii_lower(function.parameters[arguments.size()]);
    scalar next = letter == 'p' ? bind_date_part(written) : binder.bind_value(written);
    if ((letter == 'm' || letter == 's') && next.notes.is_untyped)
      next.type = sql_type::of(type_id::datetime2);
    if (letter == 'b' || function.name == "DATALENGTH") next = as_its_bytes(std::move(next));
    const sql_type wanted = wanted_type(letter, next.type);
    const bool takes_text = letter == 't' || (letter == 'b' && !next.type.is_binary());
    if (takes_text) check_text_argument(function, arguments.size(), next, binder.context(), written.where);
    arguments.push_back(takes_text
                            ? as_text(std::move(next), rules, binder.context().at(written.where))
                            : implicit_cast(std::move(next), wanted, binder.context().at(written.where)));
  }
  const session_options& options = binder.context().statement.session.options;
  add_session_argument(function.name, arguments, binder.context());
  // A NULL there asks for nothing to be inserted, or for rounding.
  if ((function.name == "STUFF" || function.name == "ROUND") &&
      arguments.size() == function.parameters.size())
    arguments.back() = zero_if_null(arguments.back());
  if (function.name != "FORMAT") agree_on_collation(arguments, call.where);
  std::vector<functions::argument_facts> facts;
  facts.reserve(arguments.size());
  for (const auto& each : arguments) {
    facts.push_back({each.type, each.is_constant() ? &each.constant : nullptr});
  }
  hide_varying_counts(function, call, facts);
  sql_type result = function.result(facts);
  if (result.is_text()) {
    result.rules = !arguments.empty() && arguments[0].type.is_text() ? arguments[0].type.rules : rules;
  }
  scalar made =
      call_by_characters(operation::builtin, result, std::move(arguments), std::string(function.name));
  if (function.name == "DATENAME" && !functions::language_at(options.language).is_english()) {
    return make_call(operation::builtin, result, list_of(std::move(made), make_integer(options.language)),
                     "translate_name");
  }
  // It answers a question about its argument, and NULL is not a number.
  if (function.name != "ISNUMERIC") return made;
  return make_node(scalar_kind::coalesce, result,
                   list_of(std::move(made), make_constant(value::of_exact(0), result)));
}

scalar bind_parse(scalar text, const sql_type& type, const tsql::expression& call,
                  const expression_binder& binder) {
  if (text.notes.is_untyped) text = make_constant({}, any_text);
  if (!text.type.is_text() || !(type.is_number() || type.is_temporal()) || type.id == type_id::bit) {
    fail_at(call.where, errc::bad_argument, "{} converts text to a number, a date or a time.",
            ascii_upper(call.text));
  }
  scalar culture = call.operands.size() > 1 ? implicit_cast(binder.bind_value(call.operands[1]), any_text,
                                                            binder.context().at(call.where))
                                            : session_culture(binder.context());
  return make_call(operation::builtin, type, list_of(std::move(text), std::move(culture)),
                   ascii_lower(call.text));
}

scalar bind_function(const tsql::expression& call, const expression_binder& binder) {
  const std::string name = ascii_upper(call.text);
  if (const functions::builtin* found = functions::find_builtin(name))
    return bind_builtin(*found, call, binder);
  if (name == "IIF") {
    check_count(call, 3, 3);
    return binder.bind_value({tsql::expression_kind::searched_case, call.where, name, call.operands});
  }
  const auto special = special_functions().find(name);
  if (special == special_functions().end()) {
    fail_at(call.where, errc::unknown_function, "sixty does not support a function named {}.{}", name,
            suggestion(name, function_names()));
  }
  check_count(call, special->second.least_arguments, special->second.most_arguments);
  binder.context().statement.reads_session |= special->second.reads_session;
  const bool stops_early = name == "COALESCE" || name == "ISNULL";
  const bool takes_all = name.ends_with("CHECKSUM") && call.operands.size() == 1 &&
                         call.operands[0].kind == tsql::expression_kind::star;
  call_site site{takes_all     ? binder.bind_star(call.operands[0])
                 : stops_early ? binder.bind_fallbacks(call.operands)
                               : binder.bind_values(call.operands),
                 binder.context(), call.where, call};
  binder.settle_collations(call, site.arguments);
  if (name.ends_with("CHECKSUM")) check_checksum_arguments(site);
  return special->second.bind(site);
}

std::vector<std::string> function_names() {
  std::vector<std::string> names{"IIF"};
  for (const auto& each : functions::builtins()) {
    if (each.name != ascii_lower(each.name)) names.emplace_back(each.name);
  }
  for (const auto& [name, function] : special_functions()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace sixty::sql::binder
