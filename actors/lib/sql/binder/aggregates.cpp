#include "actors/lib/sql/binder/aggregates.hpp"

#include <algorithm>
#include <map>

#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using enum aggregate_function;
using tsql::fail_at;

const std::map<std::string, aggregate_function> aggregates{{"APPROX_COUNT_DISTINCT", count},
                                                           {"AVG", sum},
                                                           {"CHECKSUM_AGG", bit_xor},
                                                           {"COUNT", count},
                                                           {"COUNT_BIG", count},
                                                           {"MAX", max},
                                                           {"MIN", min},
                                                           {"STDEV", stddev_samp},
                                                           {"STDEVP", stddev_pop},
                                                           {"STRING_AGG", string_agg},
                                                           {"SUM", sum},
                                                           {"VAR", var_samp},
                                                           {"VARP", var_pop}};

sql_type sum_type(const sql_type& summed) {
  if (summed.is_float()) return sql_type::of(type_id::float_);
  if (summed.is_money()) return sql_type::of(type_id::money);
  if (summed.is_integer()) return sql_type::of(std::max(summed.id, type_id::int_));
  return sql_type::decimal(sql_type::max_precision, summed.scale);
}

scalar reduce_sum(const tsql::expression& call, const scalar& argument, bool is_average,
                  const call_adder& add) {
  const sql_type given = argument.type;
  const sql_type wide = given.is_float()   ? sql_type::of(type_id::float_)
                        : given.fits_int() ? sql_type::of(type_id::bigint)
                                           : sql_type::decimal(sql_type::max_precision, given.scale);
  scalar total = add({sum, {argument}, wide, call.distinct});
  sql_type result = sum_type(given);
  if (!is_average) {
    return make_call(operation::cast, result, list_of(std::move(total)));  // Which checks the range.
  }

  // As in SQL Server, the sum has to fit even though the average would.
  if (result.is_integer()) total = make_cast(make_cast(std::move(total), result), wide);
  // A group with no values has a NULL sum, so this never divides by zero.
  scalar values = add({count, {argument}, sql_type::of(type_id::bigint), call.distinct});
  if (result.is_float()) values = make_cast(std::move(values), result);
  if (result.id == type_id::decimal) result.scale = std::max<std::uint8_t>(result.scale, 6);
  return make_call(operation::divide, result, list_of(std::move(total), std::move(values)));
}

scalar reduce_string_agg(const tsql::expression& call, std::vector<scalar> arguments, const call_adder& add,
                         const cast_site& site) {
  if (!arguments[1].is_constant()) {
    fail_at(call.where, errc::bad_argument, "The separator of STRING_AGG has to be a constant.");
  }
  const bool is_narrow =
      arguments[0].type.is_text() && !arguments[0].type.is_national() && !arguments[1].type.is_national();
  const bool is_max = arguments[0].type.is_max();
  sql_type result = sql_type::sized(is_narrow ? type_id::varchar : type_id::nvarchar, sql_type::max_length,
                                    arguments[0].type.rules);
  const scalar separator =
      make_constant(value::of_bytes(implicit_cast(arguments[1], result, site).constant.bytes), result);
  scalar list = add({string_agg, list_of(implicit_cast(std::move(arguments[0]), result, site)), result,
                     call.distinct, separator});
  if (is_max) return list;
  result.length = result.length_limit();
  return make_call(operation::builtin, result, list_of(std::move(list)), "checked_list");
}

}  // namespace

bool is_aggregate(const tsql::expression& expression) {
  return expression.kind == tsql::expression_kind::call && expression.name.empty() &&
         aggregates.contains(ascii_upper(expression.text));
}

bool has_aggregate(const tsql::expression& expression) {
  return (is_aggregate(expression) && !expression.over) ||
         std::ranges::any_of(expression.operands, has_aggregate);
}

scalar reduce_aggregate(const tsql::expression& call, std::vector<scalar> arguments, const call_adder& add,
                        const cast_site& site) {
  const std::string name = ascii_upper(call.text);
  const aggregate_function function = aggregates.at(name);
  const std::size_t wanted = function == string_agg ? 2 : 1;
  if (call.operands.size() != wanted) {
    fail_at(call.where, errc::argument_count, "{} takes {}.", name, counted(wanted, "argument"));
  }
  if (function == string_agg) return reduce_string_agg(call, std::move(arguments), add, site);
  if (!call.within_group.empty()) {
    fail_at(call.where, errc::misplaced_within_group, "{} takes no WITHIN GROUP.", name);
  }
  if (name.starts_with("APPROX") && !call.over) {
    const sql_type bytes = sql_type::sized(type_id::varbinary, sql_type::max_length);
    scalar number = make_call(
        operation::builtin, sql_type::of(type_id::bigint),
        list_of(add({sketch, list_of(make_comparable(std::move(arguments.at(0)))), bytes})), "sketch_count");
    // A subquery that finds no rows has no sketch.
    return make_node(scalar_kind::coalesce, sql_type::of(type_id::bigint),
                     list_of(std::move(number), make_integer(0, type_id::bigint)));
  }
  if (function == count) {
    const aggregate_function counter = arguments.empty() ? count_rows : count;
    scalar number = add({counter, std::move(arguments), sql_type::of(type_id::bigint),
                         call.distinct || name.starts_with("APPROX")});
    return make_cast(std::move(number), sql_type::of(name == "COUNT" ? type_id::int_ : type_id::bigint));
  }
  const sql_type given = arguments[0].type;
  const bool is_extreme = function == min || function == max;
  if ((!is_extreme && (!given.is_number() || given.id == type_id::bit)) ||
      (function == bit_xor && !given.fits_int())) {
    fail_at(call.where, errc::bad_operand, "The type {} is invalid for {}.{}", name_of(given.id), name,
            given.is_number() ? " Cast it to int." : "");
  }
  if (is_extreme) {
    const collation_source collated_by = arguments[0].notes.collated_by;
    scalar extreme = add({function, std::move(arguments), given});
    extreme.notes.collated_by = collated_by;
    return extreme;
  }
  if (function == bit_xor) {
    const sql_type whole = sql_type::of(type_id::int_);
    return add({function, list_of(make_cast(std::move(arguments[0]), whole)), whole, call.distinct});
  }
  if (function == sum) return reduce_sum(call, arguments[0], name == "AVG", add);
  const sql_type real = sql_type::of(type_id::float_);
  scalar spread = add({function, list_of(make_cast(std::move(arguments[0]), real)), real, call.distinct});
  return make_call(operation::cast, real, list_of(std::move(spread)));  // Which refuses an infinity.
}

}  // namespace sixty::sql::binder
