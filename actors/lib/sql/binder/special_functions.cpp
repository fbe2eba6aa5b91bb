#include "actors/lib/sql/binder/special_functions.hpp"

#include <algorithm>
#include <random>

#include "actors/lib/functions/routine_name.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

constexpr std::size_t many = 254;

bool is_bare_null(const tsql::expression& written) { return written.kind == tsql::expression_kind::null; }

scalar or_else(scalar first, scalar second) {
  const sql_type type = first.type;
  return make_node(scalar_kind::coalesce, type, list_of(std::move(first), std::move(second)));
}

scalar bind_coalesce(call_site& call) {
  if (std::ranges::all_of(call.written.operands, is_bare_null)) {
    call.context.objects.beyond_synapse(call.where, "a COALESCE of only bare NULLs");
  }
  const sql_type result = unify(call.arguments, call.site());
  std::erase_if(call.arguments, [](const scalar& each) { return each.is_constant() && each.constant.null; });
  // Nothing after a constant can be reached.
  const auto constant = std::ranges::find_if(call.arguments, &scalar::is_constant);
  if (constant != call.arguments.end()) call.arguments.erase(constant + 1, call.arguments.end());
  if (call.arguments.size() > 1) return make_node(scalar_kind::coalesce, result, std::move(call.arguments));
  scalar only = call.arguments.empty() ? make_constant({}, result) : std::move(call.arguments[0]);
  only.notes = {only.notes.collated_by};
  return only;
}

/// Unlike COALESCE, it has its first argument's type.
scalar bind_isnull(call_site& call) {
  if (call.arguments[0].notes.is_untyped) return std::move(call.arguments[1]);
  const bool is_never_null = call.arguments[0].notes.is_never_null || call.arguments[1].notes.is_never_null;
  scalar replacement = held_to_code_page(call.as(1, call.arguments[0].type), call.context, call.where);
  scalar either = or_else(std::move(call.arguments[0]), std::move(replacement));
  either.notes.is_never_null = is_never_null;
  return either;
}

scalar bind_isdate(call_site& call) {
  const sql_type given = call.arguments[0].type;
  if (given.is_temporal() && !given.counts_days()) {
    call.context.objects.beyond_synapse(call.where, fmt::format("ISDATE of a {}", name_of(given.id)));
    call.arguments[0] = make_call(operation::try_cast, sql_type::of(type_id::datetime), {call.arguments[0]});
  }
  const scalar text =
      as_text(std::move(call.arguments[0]), call.context.objects.default_collation(), call.site());
  const sql_type integer = sql_type::of(type_id::int_);
  // Blank text converts to a datetime, but is not a date.
  scalar is_blank =
      make_comparison(comparator::equal, text, make_constant(value::of_bytes(""), text.type), call.site());
  scalar fails = make_condition(scalar_kind::is_null,
                                list_of(make_spelt_cast(operation::try_cast, sql_type::of(type_id::datetime),
                                                        {text}, call.site().dates)));
  return make_node(
      scalar_kind::choice, integer,
      list_of(make_condition(scalar_kind::disjunction, list_of(std::move(is_blank), std::move(fails))),
              make_integer(0), make_integer(1)));
}

scalar bind_nullif(call_site& call) {
  if (is_bare_null(call.written.operands[0])) {
    call.context.objects.beyond_synapse(call.where, "a bare NULL as the first argument of NULLIF");
  }
  const sql_type result = call.arguments[0].type;
  scalar same =
      make_comparison(comparator::equal, call.arguments[0], std::move(call.arguments[1]), call.site());
  return make_node(scalar_kind::choice, result,
                   list_of(std::move(same), make_constant({}, result), std::move(call.arguments[0])));
}

scalar bind_choose(call_site& call) {
  const scalar index = implicit_cast(call.arguments[0], sql_type::of(type_id::int_), call.site());
  call.arguments.erase(call.arguments.begin());
  const sql_type result = unify(call.arguments, call.site());
  std::vector<scalar> branches;
  for (auto& choice : call.arguments) {
    branches.push_back(
        make_comparison(comparator::equal, index, make_integer(branches.size() / 2 + 1), call.site()));
    branches.push_back(std::move(choice));
  }
  branches.push_back(make_constant({}, result));
  return make_node(scalar_kind::choice, result, std::move(branches));
}

scalar empty_if_null(scalar text) {
  text.type.id = text.type.is_national() ? type_id::nvarchar : type_id::varchar;
  if (text.is_constant()) {
    text.constant = value::of_bytes(text.constant.bytes);
    text.notes = {text.notes.collated_by};
    return text;
  }
  scalar empty = make_constant(value::of_bytes(""), text.type);
  return or_else(std::move(text), std::move(empty));
}

/// As a balanced tree, so that a long list is not a deep one.
scalar concatenated(std::span<scalar> texts, const cast_site& site) {
  if (texts.size() == 1) return empty_if_null(std::move(texts[0]));
  return make_arithmetic(operation::add, concatenated(texts.first(texts.size() / 2), site),
                         concatenated(texts.subspan(texts.size() / 2), site), site);
}

void convert_to_text(call_site& call) {
  const collation rules = call.context.objects.default_collation();
  const bool is_national = std::ranges::any_of(call.arguments, &sql_type::is_national, &scalar::type);
  for (auto& each : call.arguments) {
    if (each.notes.is_untyped) {
      each = make_constant({}, sql_type::sized(type_id::varchar, 1, rules));
    } else if (is_national && each.type.is_binary()) {
      const std::int32_t length = each.type.is_max() ? sql_type::max_length : (each.type.length + 1) / 2;
      each = make_cast(std::move(each), sql_type::sized(type_id::nvarchar, length, rules));
    } else {
      each = as_text(std::move(each), rules, call.site());
    }
  }
}

scalar bind_concat(call_site& call) {
  // A bare NULL adds nothing to the result's length.
  std::erase_if(call.arguments, [](const scalar& each) { return each.notes.is_untyped; });
  if (call.arguments.empty()) call.arguments.push_back({.notes = {.is_untyped = true}});
  convert_to_text(call);
  return concatenated(call.arguments, call.site());
}

/// Each part that is not NULL gets the separator before it, and the first separator is then cut off.
scalar bind_concat_ws(call_site& call) {
  convert_to_text(call);
  scalar separator = empty_if_null(call.arguments[0]);
  const auto joined = [&] {
    std::vector<scalar> parts;
    for (const auto& part : std::span(call.arguments).subspan(1)) {
      parts.push_back(make_arithmetic(operation::add, separator, part, call.site()));
    }
    return concatenated(parts, call.site());
  };
  scalar all = joined();
  const sql_type result = all.type;
  if (result.length == result.length_limit()) {
    // The first separator must not push the end of the text out.
    separator.type.length = sql_type::max_length;
    all = joined();
  }
  const sql_type bigint = sql_type::of(type_id::bigint);
  scalar start = make_call(
      operation::builtin, bigint,
      list_of(make_arithmetic(operation::add, separator, call.name_constant("."), call.site())), "LEN");
  return make_call(
      operation::builtin, result,
      list_of(std::move(all), std::move(start), make_constant(value::of_exact(max_value_size), bigint)),
      "SUBSTRING");
}

/// The operands' shares are joined by exclusive or, as a balanced tree.
scalar checksum_of(std::span<const scalar> operands, std::size_t following, const char* part) {
  const sql_type integer = sql_type::of(type_id::int_);
  if (const std::size_t half = operands.size() / 2; half > 0) {
    return make_call(operation::bit_xor, integer,
                     list_of(checksum_of(operands.first(half), following + operands.size() - half, part),
                             checksum_of(operands.subspan(half), following, part)));
  }
  const auto share_of = [&](const scalar& operand) {
    return make_call(operation::builtin, integer, {operand, make_integer(4 * following % 32)}, part);
  };
  return or_else(share_of(operands[0]), share_of(make_integer(std::numeric_limits<std::int32_t>::max())));
}

/// NULLs are passed over.
scalar extreme_of(std::span<const scalar> operands, comparator by, const cast_site& site) {
  if (operands.size() == 1) return operands[0];
  const scalar left = extreme_of(operands.first(operands.size() / 2), by, site);
  const scalar right = extreme_of(operands.subspan(operands.size() / 2), by, site);
  return make_node(scalar_kind::choice, left.type,
                   list_of(make_comparison(by, right, left, site), right, or_else(left, right)));
}

/// The same as a loop, for a long list: the size of extreme_of( ) is the square of the list's.
scalar extreme_by_steps(std::vector<scalar> operands, comparator by, const cast_site& site) {
  const sql_type type = operands[0].type;
  const scalar best = make_column(0, type);
  auto steps = std::make_shared<std::vector<routine_step>>();
  for (column_id next = 1; next < operands.size(); ++next) {
    const scalar better = extreme_of(list_of(best, make_column(next, type)), by, site);
    steps->push_back({routine_step::kind::assign, best.column, better});
  }
  steps->push_back({routine_step::kind::finish, 0, best});
  scalar call = make_node(scalar_kind::call, type, std::move(operands));
  call.called = operation::routine;
  call.function = functions::routine_name(*steps);
  call.routine = {by == comparator::greater ? "GREATEST" : "LEAST", std::move(steps)};
  return call;
}

special_function extreme(comparator by) {
  constexpr std::size_t longest_in_one_expression = 8;
  return {1, many, [=](call_site& call) {
            unify(call.arguments, call.site());
            if (call.arguments.size() > longest_in_one_expression) {
              return extreme_by_steps(std::move(call.arguments), by, call.site());
            }
            return extreme_of(call.arguments, by, call.site());
          }};
}

scalar bind_json_modify(call_site& call) {
  const tsql::expression& given = call.written.operands[2];
  const bool is_json = given.kind == tsql::expression_kind::call &&
                       (same_word(given.text, "JSON_QUERY") || same_word(given.text, "JSON_MODIFY"));
  sql_type result = any_text;
  result.rules = call.context.objects.default_collation();
  scalar replacement =
      is_json ? call.as(2, result) : make_call(operation::builtin, result, {call.arguments[2]}, "as_json");
  return make_call(operation::builtin, result,
                   list_of(call.as(0, result), call.as(1, result),
                           or_else(std::move(replacement), make_constant(value::of_bytes("null"), result))),
                   "json_modify");
}

/// Only SQL Server's case-sensitive SQL collations have such weights.
scalar bind_tertiary_weights(call_site& call) {
  if (call.arguments[0].type.rules.tells(collation::letter_case)) {
    tsql::fail_unsupported(call.where, "TERTIARY_WEIGHTS under a case-sensitive collation");
  }
  return make_constant({}, sql_type::sized(type_id::varbinary, 8000));
}

/// One number for the whole statement, as in SQL Server. A seed also sets the numbers that follow it.
scalar bind_rand(call_site& call) {
  const sql_type real = sql_type::of(type_id::float_);
  session_facts& session = call.context.statement.session;
  call.context.statement.reads_clock = true;
  if (!call.arguments.empty()) {
    scalar seed = call.as(0, sql_type::of(type_id::int_));
    value known;
    if (!columns_of(seed).empty() || is_volatile(seed) || attempt([&] { known = evaluate(seed); }) ||
        known.null) {
      return make_call(operation::builtin, real, list_of(std::move(seed)), "rand");
    }
    session.random = functions::random_numbers::seeded(static_cast<std::int64_t>(known.exact));
  }
  if (!session.random) session.random = functions::random_numbers::seeded(std::random_device()() / 2);
  const double number = session.random->next();
  if (session.random_after && !call.context.statement.wants_only_columns) {
    *session.random_after = session.random;
  }
  return make_constant(value::of_real(number), real);
}

/// Where a table that was hashed on the values would put its row.
scalar bind_distribution(call_site& call) {
  const sql_type hash_type = sql_type::of(type_id::bigint);
  const auto hash_of = [&](const scalar& key) {
    return or_else(make_call(operation::builtin, hash_type, {key}, "key_hash"),
                   make_integer(static_cast<std::int64_t>(values::null_hash), type_id::bigint));
  };
  scalar hash = hash_of(call.arguments[0]);
  for (const auto& key : std::span(call.arguments).subspan(1)) {
    hash = make_call(operation::builtin, hash_type, {hash, hash_of(key)}, "combined_hash");
  }
  return make_call(operation::builtin, sql_type::of(type_id::int_),
                   {hash, make_integer(call.context.objects.view().distributions)}, "distribution_of");
}

/// A NULL is shown, so each value comes after a flag that says whether it is one.
scalar bind_format_message(call_site& call) {
  if (!call.arguments[0].type.is_text() && !call.arguments[0].notes.is_untyped)
    tsql::fail_unsupported(call.where, "FORMATMESSAGE with a message's number. Give its text");
  std::vector<scalar> operands = list_of(call.as(0, any_text));
  for (const scalar& each : std::span(call.arguments).subspan(1)) {
    if (!each.type.has_length() && !each.type.is_integer()) {
      tsql::fail_at(call.where, errc::bad_substitution_type,
                    "FORMATMESSAGE cannot put a {} in its message. Convert it to text first.",
                    name_of(each.type.id));
    }
    operands.push_back(
        make_node(scalar_kind::choice, make_integer(0).type,
                  list_of(make_condition(scalar_kind::is_null, {each}), make_integer(1), make_integer(0))));
    operands.push_back(or_else(each, make_constant(value::of_exact(0), each.type)));
  }
  return make_call(operation::builtin,
                   sql_type::sized(type_id::nvarchar, 2048, call.context.objects.default_collation()),
                   std::move(operands), "format_message");
}

scalar bind_newid(call_site& /*call*/) {
  return make_call(operation::new_guid, sql_type::of(type_id::uniqueidentifier), {make_integer(0)});
}

}  // namespace

scalar call_site::as(std::size_t i, const sql_type& type) const {
  return implicit_cast(arguments.at(i), type, site());
}

value call_site::constant(std::size_t i, const sql_type& type) const {
  const scalar argument = as(i, type);
  if (!argument.is_constant()) {
    tsql::fail_unsupported(written.operands[i].where, "anything but a constant here");
  }
  return argument.constant;
}

scalar call_site::name_constant(const std::optional<std::string>& name) const {
  return make_constant(name ? value::of_bytes(*name) : value(),
                       sql_type::sized(type_id::nvarchar, 128, context.objects.default_collation()));
}

const function_table& special_functions() {
  static const function_table all = [] {
    function_table gathered{
        {"BINARY_CHECKSUM",
         {1, many, [](call_site& call) { return checksum_of(call.arguments, 0, "binary_checksum"); }}},
        {"CHECKSUM", {1, many, [](call_site& call) { return checksum_of(call.arguments, 0, "checksum"); }}},
        {"CHOOSE", {2, many, bind_choose}},
        {"COALESCE", {2, many, bind_coalesce}},
        {"CONCAT", {2, many, bind_concat}},
        {"CONCAT_WS", {3, many, bind_concat_ws}},
        {"DISTRIBUTION_OF", {1, 8, bind_distribution}},
        {"FORMATMESSAGE", {1, 21, bind_format_message}},
        {"GREATEST", extreme(comparator::greater)},
        {"ISDATE", {1, 1, bind_isdate}},
        {"ISNULL", {2, 2, bind_isnull}},
        {"JSON_MODIFY", {3, 3, bind_json_modify}},
        {"LEAST", extreme(comparator::less)},
        {"NEWID", {0, 0, bind_newid}},
        {"NULLIF", {2, 2, bind_nullif}},
        {"RAND", {0, 1, bind_rand}},
        {"TERTIARY_WEIGHTS", {1, 1, bind_tertiary_weights}},
    };
    for (auto& [name, each] : gathered) each.reads_session = name == "NEWID" || name == "RAND";
    gathered.merge(metadata_functions());
    gathered.merge(security_functions());
    gathered.merge(session_functions());
    return gathered;
  }();
  return all;
}

}  // namespace sixty::sql::binder
