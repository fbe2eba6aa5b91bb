#include "actors/control/binder/functions.hpp"

#include <algorithm>
#include <map>

#include "actors/control/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

struct call_site {
  std::vector<scalar> arguments;
  collation rules;
  tsql::position where;

  scalar text(std::size_t i) { return as_text(std::move(arguments[i]), rules, where); }
  scalar as(std::size_t i, type_id id) {
    return implicit_cast(std::move(arguments[i]), sql_type::of(id), where);
  }
};

struct function {
  std::size_t least_arguments;
  std::size_t most_arguments;
  std::function<scalar(call_site&)> bind;
};

sql_type length_type(const sql_type& measured) {
  return sql_type::of(measured.is_max() ? type_id::bigint : type_id::int_);
}

/// Gives text of the first argument's kind, no longer padded.
scalar text_call(operation name, std::vector<scalar> operands) {
  sql_type result = operands[0].type;
  result.id = result.is_national() ? type_id::nvarchar : type_id::varchar;
  return make_call(name, result, std::move(operands));
}

function text_function(operation name) {
  return {1, 1, [=](call_site& call) { return text_call(name, list_of(call.text(0))); }};
}

function date_part(operation name) {
  return {1, 1, [=](call_site& call) {
            const sql_type given = call.arguments[0].type;
            if (given.id == type_id::time) {
              tsql::fail_at(call.where, errc::type_clash, "A time has no year, month or day.");
            }
            scalar date = given.is_temporal()
                              ? std::move(call.arguments[0])
                              : call.as(0, given.is_text() ? type_id::datetime2 : type_id::datetime);
            return make_call(name, sql_type::of(type_id::int_), list_of(std::move(date)));
          }};
}

scalar bind_abs(call_site& call) {
  const sql_type given = call.arguments[0].type;
  const type_id widened = given.id == type_id::smallmoney ? type_id::money
                          : given.is_integer()            ? std::max(given.id, type_id::int_)
                          : given.id == type_id::money    ? type_id::money
                                                          : type_id::float_;
  scalar number = given.id == type_id::decimal ? std::move(call.arguments[0]) : call.as(0, widened);
  const sql_type result = number.type;
  return make_call(operation::abs, result, list_of(std::move(number)));
}

scalar bind_len(call_site& call) {
  const sql_type result = length_type(call.arguments[0].type);
  if (call.arguments[0].type.is_binary()) {
    return make_call(operation::datalength, result, std::move(call.arguments));
  }
  return make_call(operation::len, result, list_of(call.text(0)));
}

scalar bind_datalength(call_site& call) {
  const sql_type result = length_type(call.arguments[0].type);
  return make_call(operation::datalength, result, std::move(call.arguments));
}

scalar bind_substring(call_site& call) {
  if (call.arguments[0].type.is_binary()) tsql::fail_unsupported(call.where, "SUBSTRING of a binary value");
  return text_call(operation::substring,
                   list_of(call.text(0), call.as(1, type_id::bigint), call.as(2, type_id::bigint)));
}

scalar bind_coalesce(call_site& call) {
  const sql_type result = unify(call.arguments, call.where);
  return make_node(scalar_kind::coalesce, result, std::move(call.arguments));
}

/// Unlike COALESCE, it has its first argument's type.
scalar bind_isnull(call_site& call) {
  if (call.arguments[0].is_untyped) return std::move(call.arguments[1]);
  const sql_type result = call.arguments[0].type;
  return make_node(
      scalar_kind::coalesce, result,
      list_of(std::move(call.arguments[0]), implicit_cast(std::move(call.arguments[1]), result, call.where)));
}

scalar bind_nullif(call_site& call) {
  const sql_type result = call.arguments[0].type;
  scalar same =
      make_comparison(comparator::equal, call.arguments[0], std::move(call.arguments[1]), call.where);
  return make_node(scalar_kind::choice, result,
                   list_of(std::move(same), make_constant({}, result), std::move(call.arguments[0])));
}

const std::map<std::string, function>& functions() {
  static const std::map<std::string, function> all{
      {"ABS", {1, 1, bind_abs}},
      {"COALESCE", {2, 255, bind_coalesce}},
      {"DATALENGTH", {1, 1, bind_datalength}},
      {"DAY", date_part(operation::day)},
      {"ISNULL", {2, 2, bind_isnull}},
      {"LEN", {1, 1, bind_len}},
      {"LOWER", text_function(operation::lower)},
      {"LTRIM", text_function(operation::ltrim)},
      {"MONTH", date_part(operation::month)},
      {"NULLIF", {2, 2, bind_nullif}},
      {"RTRIM", text_function(operation::rtrim)},
      {"SUBSTRING", {3, 3, bind_substring}},
      {"UPPER", text_function(operation::upper)},
      {"YEAR", date_part(operation::year)},
  };
  return all;
}

}  // namespace

void check_function_exists(const tsql::expression& call) {
  const std::string name = ascii_upper(call.text);
  if (functions().contains(name)) return;
  std::vector<std::string> known;
  for (const auto& [other, facts] : functions()) known.push_back(other);
  tsql::fail_at(call.where, errc::unknown_function,
                "sixty does not support a function named {}. Besides the aggregates, it has {}.", name,
                join(known, ", "));
}

scalar bind_function(const tsql::expression& call, std::vector<scalar> arguments, collation rules) {
  const std::string name = ascii_upper(call.text);
  const function& found = functions().at(name);
  if (call.distinct) {
    tsql::fail_at(call.where, errc::syntax, "{} is not an aggregate, so it takes no DISTINCT.", name);
  }
  if (arguments.size() < found.least_arguments || arguments.size() > found.most_arguments) {
    tsql::fail_at(
        call.where, errc::argument_count, "{} takes {}{}.", name,
        found.most_arguments > found.least_arguments ? fmt::format("from {} to ", found.least_arguments) : "",
        counted(found.most_arguments, "argument"));
  }
  call_site site{std::move(arguments), rules, call.where};
  return found.bind(site);
}

}  // namespace sixty
