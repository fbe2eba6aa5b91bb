#include "actors/lib/sql/binder/table_functions.hpp"

#include "actors/lib/functions/json_text.hpp"
#include "actors/lib/functions/series.hpp"
#include "actors/lib/sql/binder/bind_query.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

/// The rows that a built-in function packs, and columns made of their fields.
class unpacking {
 public:
  unpacking(const char* function, std::vector<scalar> arguments, relation_ptr input, column_types& types)
      : types_(types), row_(types.add(any_text)) {
    op::compute packing;
    const column_id packed =
        types.column_for(make_call(operation::builtin, any_text, std::move(arguments), function), packing);
    rows_.root =
        make_relation(op::expand{packed, row_}, {with_computed(std::move(input), std::move(packing))});
  }

  scalar field(int number) const {
    return make_call(operation::builtin, any_text, {types_.reference(row_), make_integer(number)}, "unpack");
  }

  void add_column(const std::string& name, scalar text, const sql_type& type) {
    rows_.outputs.push_back({name, types_.column_for(make_cast(std::move(text), type), columns_)});
  }

  bound_select finish() {
    rows_.root = with_computed(rows_.root, columns_);
    return rows_;
  }

 private:
  column_types& types_;
  column_id row_;
  op::compute columns_;
  bound_select rows_;
};

scalar text_constant(std::string text) { return make_constant(value::of_bytes(std::move(text)), any_text); }

bound_select bind_split(std::vector<scalar> arguments, relation_ptr input, column_types& types,
                        tsql::position where) {
  const scalar numbered =
      arguments.size() > 2 ? implicit_cast(arguments[2], sql_type::of(type_id::bigint), without_dates(where))
                           : make_integer(0);
  if (!numbered.is_constant()) {
    tsql::fail_at(where, errc::ordinal_not_constant,
                  "The third argument of STRING_SPLIT has to be a constant.");
  }
  if (numbered.constant.exact != 0 && numbered.constant.exact != 1) {
    tsql::fail_at(where, errc::bad_argument_value, "The third argument of STRING_SPLIT has to be 0 or 1.");
  }
  if (arguments[1].is_constant() && arguments[1].constant.null) {
    tsql::fail_at(where, errc::bad_procedure_argument, "The separator of STRING_SPLIT cannot be NULL.");
  }
  arguments.resize(2);
  agree_on_collation(arguments, where);
  sql_type part = arguments[0].type;
  part.id = part.is_national() || arguments[1].type.is_national() ? type_id::nvarchar : type_id::varchar;
  if (part.length > part.length_limit()) part.length = sql_type::max_length;
  arguments.push_back(make_integer(numbered.constant.exact != 0 ? 1 : 0));
  unpacking rows("split_rows", std::move(arguments), std::move(input), types);
  rows.add_column("value", rows.field(0), part);
  if (numbered.constant.exact != 0) rows.add_column("ordinal", rows.field(1), sql_type::of(type_id::bigint));
  return rows.finish();
}

bound_select bind_json(std::vector<scalar> arguments, relation_ptr input,
                       const std::vector<tsql::json_column>& columns, const binding& context) {
  const collation rules = arguments[0].type.rules;
  if (arguments.size() < 2) arguments.push_back(text_constant("$"));
  unpacking rows(columns.empty() ? "member_rows" : "element_rows", std::move(arguments), std::move(input),
                 context.types());
  if (columns.empty()) {
    rows.add_column("key", rows.field(0), sql_type::sized(type_id::nvarchar, 4000, {collation::code_points}));
    rows.add_column("value", rows.field(1), sql_type::sized(type_id::nvarchar, sql_type::max_length, rules));
    rows.add_column("type", rows.field(2), sql_type::of(type_id::tinyint));
  }
  for (const auto& [name, type, path, is_json] : columns) {
    scalar text =
        make_call(operation::builtin, any_text,
                  {rows.field(0), text_constant(path.value_or("$." + functions::json::quoted(name.text))),
                   make_integer(is_json ? 1 : 0)},
                  "json_column");
    const sql_type wanted = resolve_type(type, 1, rules);
    if (is_json && (wanted.id != type_id::nvarchar || !wanted.is_max())) {
      tsql::fail_at(name.where, errc::json_column_not_max,
                    "A column that is AS JSON has to be nvarchar(max).");
    }
    if (wanted.is_binary())
      text = make_call(operation::builtin, wanted, list_of(std::move(text)), "from_base64");
    scalar cell = held_to_code_page(
        explicit_cast(std::move(text), wanted, operation::cast, context.at(name.where)), context, name.where);
    rows.add_column(name.text, std::move(cell), wanted);
  }
  return rows.finish();
}

/// The whole numbers from 0 and below `count`, as the sums of a few short lists.
std::pair<relation_ptr, scalar> numbers_below(std::int64_t count, column_types& types) {
  constexpr std::int64_t longest_list = 4096;
  const sql_type type = sql_type::of(type_id::bigint);
  relation_ptr rows;
  scalar number;
  for (int128 unit = 1; !rows || unit < count; unit *= longest_list) {
    auto list = builders_for(std::vector{type});
    for (int128 each = 0; each < std::min<int128>(unit * longest_list, count); each += unit)
      list[0].append(value::of_exact(each));
    const scalar own = types.reference(types.add(type));
    const relation_ptr listed = make_relation(op::values{{own.column}, finish_batch(std::move(list))});
    number = rows ? make_arithmetic(operation::add, own, number, without_dates()) : own;
    rows = rows ? make_relation(op::join{}, {listed, rows}) : listed;
  }
  return {with_filter(rows, {make_comparison(comparator::less, number, make_integer(count, type.id),
                                             without_dates())}),
          number};
}

bound_select bind_series(std::vector<scalar> arguments, relation_ptr input, column_types& types,
                         tsql::position where) {
  const cast_site site = without_dates(where);
  const sql_type type = unify(arguments, site);
  if (!type.is_integer() && type.id != type_id::decimal)
    tsql::fail_at(where, errc::bad_argument, "GENERATE_SERIES takes integers or decimals, not {}.",
                  name_of(type.id));
  const sql_type wide =
      type.is_integer()
          ? sql_type::of(type_id::bigint)
          : sql_type::decimal(std::min(type.precision + 1, sql_type::max_precision), type.scale);
  for (auto& each : arguments) each = make_cast(std::move(each), wide);
  if (arguments.size() == 2) {
    arguments.push_back(
        make_node(scalar_kind::choice, wide,
                  list_of(make_comparison(comparator::greater, arguments[0], arguments[1], site),
                          make_cast(make_integer(-1), wide), make_cast(make_integer(1), wide))));
  }
  const auto value_at = [&](scalar place) {
    return make_arithmetic(operation::add, arguments[0],
                           make_arithmetic(operation::multiply, std::move(place), arguments[2], site), site);
  };
  if (std::ranges::any_of(
          arguments, [](const scalar& each) { return !columns_of(each).empty() || is_volatile(each); })) {
    unpacking rows("series_rows", arguments, std::move(input), types);
    rows.add_column("value", value_at(make_cast(rows.field(0), sql_type::of(type_id::int_))), type);
    return rows.finish();
  }
  std::vector<value> given;
  for (auto& each : arguments) each = make_constant(given.emplace_back(evaluate(each)), wide);
  const auto [rows, place] =
      numbers_below(std::ranges::any_of(given, &value::null)
                        ? 0
                        : functions::series_length(given[0].exact, given[1].exact, given[2].exact),
                    types);
  op::compute computed;
  const column_id id = types.column_for(make_cast(value_at(place), type), computed);
  return {with_computed(rows, std::move(computed)), {{"value", id, {.is_never_null = true}}}};
}

}  // namespace

bound_select bind_table_function(const tsql::table_reference& written, const binding& context) {
  const std::string name = ascii_upper(join(written.name.parts, "."));
  const tsql::position where = written.name.where;
  if (name != "STRING_SPLIT" && name != "OPENJSON" && name != "GENERATE_SERIES")
    return bind_inline_function(written, context);
  const std::size_t least = name == "OPENJSON" ? 1 : 2;
  if (written.arguments.size() < least || written.arguments.size() > least + 1) {
    tsql::fail_at(where, errc::argument_count, "{} takes {} or {} arguments.", name, least, least + 1);
  }
  const scope no_tables(context.outer);
  subqueries found;
  auto arguments = expression_binder(context, no_tables, {.found = &found}).bind_values(written.arguments);
  if (name == "GENERATE_SERIES")
    return bind_series(std::move(arguments), found.apply_to(make_relation(op::single_row{})), context.types(),
                       where);
  for (auto& each : std::span(arguments).first(std::min<std::size_t>(arguments.size(), 2))) {
    each = as_text(std::move(each), context.objects.default_collation(), context.at(where));
  }
  relation_ptr input = found.apply_to(make_relation(op::single_row{}));
  return name == "OPENJSON" ? bind_json(std::move(arguments), std::move(input), written.json_columns, context)
                            : bind_split(std::move(arguments), std::move(input), context.types(), where);
}

}  // namespace sixty::sql::binder
