#include "actors/control/binder/special_functions.hpp"

#include <algorithm>
#include <random>

#include "actors/control/binder/typing.hpp"
#include "actors/control/tsql/parser.hpp"
#include "messages/values/calendar.hpp"

namespace sixty {
namespace {

scalar text_constant(const call_site& call, const std::string& text) {
  return make_constant(value::of_bytes(text),
                       sql_type::sized(type_id::nvarchar, 128, call.context.objects.default_collation()));
}

scalar integer_constant(std::optional<int128> number) {
  return make_constant(number ? value::of_exact(*number) : value(), sql_type::of(type_id::int_));
}

scalar or_else(scalar first, scalar second) {
  const sql_type type = first.type;
  return make_node(scalar_kind::coalesce, type, list_of(std::move(first), std::move(second)));
}

scalar bind_coalesce(call_site& call) {
  const sql_type result = unify(call.arguments, call.where);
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
  scalar replacement = implicit_cast(std::move(call.arguments[1]), call.arguments[0].type, call.where);
  scalar either = or_else(std::move(call.arguments[0]), std::move(replacement));
  either.notes.is_never_null = is_never_null;
  return either;
}

scalar bind_nullif(call_site& call) {
  const sql_type result = call.arguments[0].type;
  scalar same =
      make_comparison(comparator::equal, call.arguments[0], std::move(call.arguments[1]), call.where);
  return make_node(scalar_kind::choice, result,
                   list_of(std::move(same), make_constant({}, result), std::move(call.arguments[0])));
}

scalar bind_choose(call_site& call) {
  const scalar index = implicit_cast(call.arguments[0], sql_type::of(type_id::int_), call.where);
  call.arguments.erase(call.arguments.begin());
  const sql_type result = unify(call.arguments, call.where);
  std::vector<scalar> branches;
  for (auto& choice : call.arguments) {
    branches.push_back(
        make_comparison(comparator::equal, index, integer_constant(branches.size() / 2 + 1), call.where));
    branches.push_back(std::move(choice));
  }
  branches.push_back(make_constant({}, result));
  return make_node(scalar_kind::choice, result, std::move(branches));
}

scalar empty_if_null(scalar text) {
  text.type.id = text.type.is_national() ? type_id::nvarchar : type_id::varchar;
  if (text.is_constant()) return make_constant(value::of_bytes(text.constant.bytes), text.type);
  scalar empty = make_constant(value::of_bytes(""), text.type);
  return or_else(std::move(text), std::move(empty));
}

/// As a balanced tree, so that a long list is not a deep one.
scalar concatenated(std::span<scalar> texts, tsql::position where) {
  if (texts.size() == 1) return empty_if_null(std::move(texts[0]));
  return make_arithmetic(operation::add, concatenated(texts.first(texts.size() / 2), where),
                         concatenated(texts.subspan(texts.size() / 2), where), where);
}

void convert_to_text(call_site& call) {
  for (auto& each : call.arguments) {
    each = as_text(std::move(each), call.context.objects.default_collation(), call.where);
  }
}

scalar bind_concat(call_site& call) {
  convert_to_text(call);
  return concatenated(call.arguments, call.where);
}

/// Each part that is not NULL gets the separator before it, and the first separator is then cut off.
scalar bind_concat_ws(call_site& call) {
  convert_to_text(call);
  const scalar separator = empty_if_null(call.arguments[0]);
  const auto parts = std::span(call.arguments).subspan(1);
  for (auto& part : parts) part = make_arithmetic(operation::add, separator, std::move(part), call.where);
  scalar all = concatenated(parts, call.where);
  const sql_type result = all.type;
  const sql_type bigint = sql_type::of(type_id::bigint);
  scalar start = make_call(
      operation::builtin, bigint,
      list_of(make_arithmetic(operation::add, separator, text_constant(call, "."), call.where)), "LEN");
  return make_call(
      operation::builtin, result,
      list_of(std::move(all), std::move(start), make_constant(value::of_exact(max_value_size), bigint)),
      "SUBSTRING");
}

special_function clock_as(type_id id) {
  return {0, 0, [=](call_site& call) {
            const sql_type type = sql_type::of(id);
            return make_constant(value::of_exact(from_moment({call.context.statement.now}, type).value_or(0)),
                                 type);
          }};
}

const value& constant_argument(call_site& call, std::size_t i, const sql_type& type) {
  scalar& argument = call.arguments[i] = implicit_cast(std::move(call.arguments[i]), type, call.where);
  if (!argument.is_constant()) {
    tsql::fail_unsupported(call.where, "this function with an argument that is not a constant");
  }
  return argument.constant;
}

const std::string& name_argument(call_site& call, std::size_t i) {
  return constant_argument(call, i, sql_type::sized(type_id::nvarchar, sql_type::max_length)).bytes;
}

/// One number for the whole statement, as in SQL Server.
scalar bind_rand(call_site& call) {
  const value seed = call.arguments.empty() ? value::of_exact(std::random_device()() / 2)
                                            : constant_argument(call, 0, sql_type::of(type_id::int_));
  // The first number of L'Ecuyer's combined generator, which is SQL Server's: a seed gives the same in both.
  constexpr int128 modulus = 2'147'483'563;
  const int128 size = seed.exact < 0 ? -seed.exact : seed.exact;
  const int128 difference = 40'014 * (size == 0 || size >= modulus ? 12'345 : size) % modulus -
                            int128{40'692} * 67'890 % 2'147'483'399;
  const double share =
      static_cast<double>(difference < 1 ? difference + modulus - 1 : difference) * 4.656613e-10;
  return make_constant(seed.null ? value() : value::of_real(share), sql_type::of(type_id::float_));
}

scalar bind_object_id(call_site& call) {
  found_table found;
  const std::string& name = name_argument(call, 0);
  const auto fault = attempt([&] { found = call.context.objects.find(tsql::parse_object_name(name)); });
  if (fault && fault->number == errc::unsupported) throw failure(*fault);
  const auto may_be = [&](std::string_view kind) {
    return call.arguments.size() < 2 || same_name(name_argument(call, 1), kind);
  };
  if (found.table && may_be("U")) return integer_constant(found.table->definition.id);
  return integer_constant(found.view != nullptr && may_be("V") ? std::optional(found.view->id)
                                                               : std::nullopt);
}

template <class Entry>
scalar id_of(const Entry* entry) {
  return integer_constant(entry != nullptr ? std::optional(entry->id) : std::nullopt);
}

scalar bind_db_id(call_site& call) {
  const object_names& objects = call.context.objects;
  return id_of(call.arguments.empty() ? &objects.current_database()
                                      : find_named(objects.view().databases, name_argument(call, 0)));
}

scalar bind_schema_id(call_site& call) {
  return id_of(find_named(call.context.objects.current_database().schemas,
                          call.arguments.empty() ? default_schema : name_argument(call, 0)));
}

/// With no argument it gives `current`.
template <class Entry>
scalar name_with_id(call_site& call, const std::map<std::string, Entry>& entries,
                    const std::string& current) {
  scalar name = text_constant(call, current);
  if (call.arguments.empty()) return name;
  const value& id = constant_argument(call, 0, sql_type::of(type_id::int_));
  const auto found = std::ranges::find(entries, id.exact, [](const auto& entry) { return entry.second.id; });
  name.constant = found == entries.end() ? value() : value::of_bytes(found->second.name);
  return name;
}

scalar bind_db_name(call_site& call) {
  return name_with_id(call, call.context.objects.view().databases,
                      call.context.objects.current_database().name);
}

scalar bind_schema_name(call_site& call) {
  return name_with_id(call, call.context.objects.current_database().schemas, std::string(default_schema));
}

scalar bind_newid(call_site& /*call*/) {
  return make_call(operation::new_guid, sql_type::of(type_id::uniqueidentifier), {integer_constant(0)});
}

}  // namespace

const std::map<std::string, special_function>& special_functions() {
  constexpr std::size_t many = 254;
  static const std::map<std::string, special_function> all{
      {"@@DATEFIRST",
       {0, 0, [](call_site&) { return make_constant(value::of_exact(7), sql_type::of(type_id::tinyint)); }}},
      {"@@LANGUAGE", {0, 0, [](call_site& call) { return text_constant(call, "us_english"); }}},
      {"@@VERSION", {0, 0, [](call_site& call) { return text_constant(call, "sixty " SIXTY_VERSION); }}},
      {"CHOOSE", {2, many, bind_choose}},
      {"COALESCE", {2, many, bind_coalesce}},
      {"CONCAT", {2, many, bind_concat}},
      {"CONCAT_WS", {3, many, bind_concat_ws}},
      {"CURRENT_TIMESTAMP", clock_as(type_id::datetime)},
      {"DB_ID", {0, 1, bind_db_id}},
      {"DB_NAME", {0, 1, bind_db_name}},
      {"GETDATE", clock_as(type_id::datetime)},
      {"GETUTCDATE", clock_as(type_id::datetime)},
      {"ISNULL", {2, 2, bind_isnull}},
      {"NEWID", {0, 0, bind_newid}},
      {"NULLIF", {2, 2, bind_nullif}},
      {"OBJECT_ID", {1, 2, bind_object_id}},
      {"RAND", {0, 1, bind_rand}},
      {"SCHEMA_ID", {0, 1, bind_schema_id}},
      {"SCHEMA_NAME", {0, 1, bind_schema_name}},
      {"SYSDATETIME", clock_as(type_id::datetime2)},
      {"SYSDATETIMEOFFSET", clock_as(type_id::datetimeoffset)},
      {"SYSUTCDATETIME", clock_as(type_id::datetime2)},
  };
  return all;
}

}  // namespace sixty
