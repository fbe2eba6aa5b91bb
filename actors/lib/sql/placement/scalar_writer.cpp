#include "actors/lib/sql/placement/scalar_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "actors/lib/exec/engine_sql.hpp"
#include "actors/lib/functions/formulas.hpp"
#include "actors/lib/sql/placement/plain_text.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/step.hpp"

namespace sixty::sql::placer {
namespace {

std::string cast_to(const std::string& sql, const sql_type& type) {
  return fmt::format("CAST({} AS {})", sql, exec::engine_type(type));
}

std::optional<std::string> native_cast(const scalar& call, const std::string& operand) {
  const sql_type& from = call.operands[0].type;
  if (call.operands.size() > 1 || !values::keeps_every_value(from, call.type) || from.is_float()) {
    return std::nullopt;  // A float is checked for infinity.
  }
  if (from.is_exact()) return cast_to(operand, call.type);
  const bool same_holding = exec::engine_type(from) == exec::engine_type(call.type) &&
                            from.id != type_id::time && !call.type.is_padded();
  return same_holding ? std::optional(operand) : std::nullopt;
}

/// The engine's integers and decimals overflow with an error, as T-SQL's do, but it never gives up scale for
/// precision.
std::optional<std::string> native_arithmetic(const scalar& call, const std::vector<std::string>& operands) {
  const sql_type& result = call.type;
  const char symbol = call.called == operation::add ? '+' : call.called == operation::subtract ? '-' : '*';
  if (result.is_integer()) return fmt::format("({} {} {})", operands[0], symbol, operands[1]);
  if (result.id != type_id::decimal || result.precision == sql_type::max_precision) return std::nullopt;
  // The engine gives a sum one more digit than its operands, and keeps a product in 64 bits if they are.
  const auto operand = [&](std::size_t i) {
    const sql_type& given = call.operands[i].type;
    if (symbol == '*') {
      return result.held_as() == layout::i128 && i == 0
                 ? cast_to(operands[i], sql_type::decimal(result.precision, given.scale))
                 : operands[i];
    }
    const sql_type shorter = sql_type::decimal(result.precision - 1, result.scale);
    return values::keeps_every_value(given, shorter) ? operands[i] : cast_to(operands[i], shorter);
  };
  return cast_to(fmt::format("{} {} {}", operand(0), symbol, operand(1)), result);
}

/// Much as it was written. Comparison keys and conversions that change nothing are left out.
std::string shown_call(const scalar& call, const std::vector<std::string>& operands) {
  constexpr std::string_view symbols = "+-*/%&|^";
  switch (call.called) {
    case operation::cast:
    case operation::store:
      return values::keeps_every_value(call.operands[0].type, call.type)
                 ? operands[0]
                 : fmt::format("CAST({} AS {})", operands[0], call.type.name());
    case operation::try_cast: return fmt::format("TRY_CAST({} AS {})", operands[0], call.type.name());
    case operation::comparison_key:
    case operation::total_order_key: return operands[0];
    case operation::negate: return fmt::format("-({})", operands[0]);
    case operation::concatenate: return fmt::format("({} + {})", operands[0], operands[1]);
    case operation::like:
      return fmt::format("({} LIKE {})", operands[0],
                         join({operands.begin() + 1, operands.end()}, " ESCAPE "));
    case operation::next_round: return fmt::format("({} + 1)", operands[0]);
    case operation::new_guid: return "NEWID()";
    case operation::routine: return fmt::format("{}({})", call.routine.name, join(operands, ", "));
    case operation::builtin: return fmt::format("{}({})", call.function, join(operands, ", "));
    default:
      return fmt::format("({} {} {})", operands[0],
                         symbols.at(static_cast<int>(call.called) - static_cast<int>(operation::add)),
                         operands[1]);
  }
}

std::string shown_constant(const scalar& constant) {
  if (!constant.operands.empty()) return shown_constant(constant.operands[0]);
  const std::string text = values::to_text(constant.constant, constant.type);
  return constant.constant.null || constant.type.is_number() || constant.type.is_binary()
             ? text
             : "'" + replace_all(text, "'", "''") + "'";
}

std::string write_frame(const tsql::window_frame& frame) {
  const auto bound = [](std::optional<std::int64_t> rows, const char* unbounded) -> std::string {
    if (!rows) return unbounded;
    return *rows == 0 ? "CURRENT ROW"
                      : fmt::format("{} {}", std::abs(*rows), *rows < 0 ? "PRECEDING" : "FOLLOWING");
  };
  return fmt::format(" {} BETWEEN {} AND {}", frame.counts_rows ? "ROWS" : "RANGE",
                     bound(frame.start, "UNBOUNDED PRECEDING"), bound(frame.end, "UNBOUNDED FOLLOWING"));
}

std::string write_choice(const std::vector<std::string>& operands) {
  std::string sql = "CASE";
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
    sql += fmt::format(" WHEN {} THEN {}", operands[i], operands[i + 1]);
  }
  return fmt::format("{} ELSE {} END", sql, operands.back());
}

std::string write_lookup(const std::vector<std::string>& operands) {
  std::array<std::vector<std::string>, 2> lists;
  for (std::size_t i = 1; i < operands.size(); ++i) lists.at(i % 2).push_back(operands[i]);
  return fmt::format("list_extract([{}], list_position([{}], {}))", join(lists[0], ", "),
                     join(lists[1], ", "), operands[0]);
}

}  // namespace

std::string scalar_writer::column(column_id id) const {
  return is_for_people() ? bracketed(types_.name_of(id)) : "v" + std::to_string(id);
}

std::string scalar_writer::groupable(column_id id) {
  return has_one_spelling(types_.reference(id), facts_) ? column(id) : comparable(id);
}

std::string scalar_writer::sort_item(const std::string& sql, bool descending) const {
  return sql + (descending ? " DESC" : " ASC") +
         (is_for_people() ? ""
          : descending    ? " NULLS LAST"
                          : " NULLS FIRST");
}

std::string scalar_writer::order_by(const std::vector<sort_key>& order) {
  std::vector<std::string> items;
  items.reserve(order.size());
  for (const auto& [id, descending] : order) items.push_back(sort_item(comparable(id), descending));
  return items.empty() ? "" : " ORDER BY " + join(items, ", ");
}

std::string scalar_writer::write_function(const aggregate_call& call, bool is_windowed) {
  using enum aggregate_function;
  constexpr std::array names{"count",      "count",         "sum",           "bit_xor",     "min",
                             "max",        "var_samp",      "var_pop",       "stddev_samp", "stddev_pop",
                             "string_agg", "quantile_cont", "quantile_disc", "row_number",  "rank",
                             "dense_rank", "ntile",         "percent_rank",  "cume_dist",   "lag",
                             "lead",       "first_value",   "last_value"};
  std::string name = names.at(static_cast<std::size_t>(call.function));
  std::vector<std::string> arguments;
  for (const column_id id : call.arguments) {
    arguments.push_back(call.distinct && call.function == count ? groupable(id) : column(id));
  }
  if (call.function == count_rows) arguments.emplace_back("*");
  if (call.parameter) arguments.push_back(write(*call.parameter));
  if ((call.function == min || call.function == max) &&
      functions::needs_comparison_key(types_[call.result]) && !is_for_people()) {
    name = "arg_" + name;
    arguments.push_back(
        write(make_call(operation::total_order_key, functions::comparison_key_type(types_[call.result]),
                        {types_.reference(call.arguments[0])})));
  }
  return fmt::format("{}({}{}{})", name, call.distinct ? "DISTINCT " : "", join(arguments, ", "),
                     is_windowed ? (call.ignores_nulls ? " IGNORE NULLS" : "") : order_by(call.order));
}

std::string scalar_writer::write(const aggregate_call& call, const column_list* partition) {
  std::string sql = write_function(call, partition != nullptr);
  if (partition != nullptr) {
    std::vector<std::string> keys;
    keys.reserve(partition->size());
    for (const column_id id : *partition) keys.push_back(groupable(id));
    const std::string window = (keys.empty() ? "" : "PARTITION BY " + join(keys, ", ")) +
                               order_by(call.order) + (call.frame ? write_frame(*call.frame) : "");
    sql += fmt::format(" OVER ({})", trim(window));
  }
  return call.function == aggregate_function::sum && !is_for_people() ? cast_to(sql, types_[call.result])
                                                                      : sql;
}

std::string scalar_writer::write_call(const scalar& call, const std::vector<std::string>& operands) {
  if (is_for_people()) return shown_call(call, operands);
  std::optional<std::string> native;
  if (call.called == operation::cast) native = native_cast(call, operands[0]);
  if (is_one_of(call.called, operation::add, operation::subtract, operation::multiply)) {
    native = native_arithmetic(call, operands);
  }
  if (const auto like = plain_like(call, facts_)) native = like->on(operands[0], "LIKE");
  if (is_plain_substring(call, facts_)) native = fmt::format("{}({})", call.function, join(operands, ", "));
  const bool is_date_part = call.function == "YEAR" || call.function == "MONTH" || call.function == "DAY";
  if (is_date_part && call.operands[0].type.id == type_id::date) {
    native = cast_to(fmt::format("{}({})", call.function, operands[0]), call.type);
  }
  if (native) return *native;
  const signature wanted = signature_of(call);
  if (std::ranges::find(operations_, wanted) == operations_.end()) operations_.push_back(wanted);
  return fmt::format("{}({})", functions::engine_name(wanted), join(operands, ", "));
}

std::string scalar_writer::write(const scalar& expression) {
  if (expression.is_constant()) {
    return is_for_people() ? shown_constant(expression)
                           : exec::engine_literal(expression.constant, expression.type);
  }
  // The engine expects far too few rows of NOT (a LIKE b).
  if (const auto like = expression.kind == scalar_kind::negation && !is_for_people()
                            ? plain_like(expression.operands[0], facts_)
                            : std::nullopt) {
    return like->on(write(expression.operands[0].operands[0]), "NOT LIKE");
  }
  constexpr std::array comparators{"=", "<>", "<", "<=", ">", ">="};
  const auto plain = is_for_people() ? std::nullopt : on_own_spelling(expression, facts_);
  std::vector<std::string> operands;
  operands.reserve(expression.operands.size());
  for (const auto& operand : plain ? plain->operands : expression.operands)
    operands.push_back(write(operand));
  if (plain && plain->needs_lowering) operands[0] = fmt::format("lower({})", operands[0]);
  switch (expression.kind) {
    case scalar_kind::column: return column(expression.column);
    case scalar_kind::call: return write_call(expression, operands);
    case scalar_kind::choice: return write_choice(operands);
    case scalar_kind::coalesce: return fmt::format("coalesce({})", join(operands, ", "));
    case scalar_kind::comparison:
      return fmt::format("({} {} {})", operands[0],
                         comparators.at(static_cast<std::size_t>(expression.compared_by)), operands[1]);
    case scalar_kind::lookup:
      return is_for_people() ? fmt::format("lookup({})", operands[0]) : write_lookup(operands);
    case scalar_kind::same: return fmt::format("({} IS NOT DISTINCT FROM {})", operands[0], operands[1]);
    case scalar_kind::in_list:
      return fmt::format("({} IN ({}))", operands[0], join({operands.begin() + 1, operands.end()}, ", "));
    case scalar_kind::is_null: return fmt::format("({} IS NULL)", operands[0]);
    case scalar_kind::conjunction: return fmt::format("({})", join(operands, " AND "));
    case scalar_kind::disjunction: return fmt::format("({})", join(operands, " OR "));
    default: return fmt::format("(NOT {})", operands[0]);
  }
}

}  // namespace sixty::sql::placer
