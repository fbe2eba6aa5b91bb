#include "actors/lib/sql/placement/scalar_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::placer {
namespace {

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

}  // namespace

std::string scalar_writer::column(column_id id) const {
  const std::string_view table = types_.table_of(id);
  return (table.empty() ? "" : bracketed(table) + ".") + bracketed(types_.name_of(id));
}

std::string scalar_writer::order_by(const std::vector<sort_key>& order) const {
  std::vector<std::string> items;
  items.reserve(order.size());
  for (const auto& [id, descending] : order) items.push_back(column(id) + (descending ? " DESC" : " ASC"));
  return items.empty() ? "" : " ORDER BY " + join(items, ", ");
}

std::string scalar_writer::write(const aggregate_call& call, const column_list* partition) const {
  constexpr std::array names{
      "count",      "count",          "sum",           "bit_xor",    "min",         "max",
      "sketch",     "merge_sketches", "var_samp",      "var_pop",    "stddev_samp", "stddev_pop",
      "string_agg", "quantile_cont",  "quantile_disc", "row_number", "rank",        "dense_rank",
      "ntile",      "percent_rank",   "cume_dist",     "lag",        "lead",        "first_value",
      "last_value"};
  std::vector<std::string> arguments;
  arguments.reserve(call.arguments.size() + 1);
  for (const column_id id : call.arguments) arguments.push_back(column(id));
  if (call.function == aggregate_function::count_rows) arguments.emplace_back("*");
  if (call.parameter) arguments.push_back(write(*call.parameter));
  const std::string start = fmt::format("{}({}{}", names.at(static_cast<std::size_t>(call.function)),
                                        call.distinct ? "DISTINCT " : "", join(arguments, ", "));
  if (partition == nullptr) return start + order_by(call.order) + ")";
  std::vector<std::string> keys;
  keys.reserve(partition->size());
  for (const column_id id : *partition) keys.push_back(column(id));
  const std::string window = (keys.empty() ? "" : "PARTITION BY " + join(keys, ", ")) + order_by(call.order) +
                             (call.frame ? write_frame(*call.frame) : "");
  return fmt::format("{}{}) OVER ({})", start, call.ignores_nulls ? " IGNORE NULLS" : "", trim(window));
}

std::string scalar_writer::write(const scalar& expression) const {
  if (expression.is_constant()) return shown_constant(expression);
  constexpr std::array comparators{"=", "<>", "<", "<=", ">", ">="};
  std::vector<std::string> operands;
  operands.reserve(expression.operands.size());
  for (const auto& operand : expression.operands) operands.push_back(write(operand));
  switch (expression.kind) {
    case scalar_kind::column: return column(expression.column);
    case scalar_kind::call: return shown_call(expression, operands);
    case scalar_kind::choice: return write_choice(operands);
    case scalar_kind::coalesce: return fmt::format("coalesce({})", join(operands, ", "));
    case scalar_kind::comparison:
      return fmt::format("({} {} {})", operands[0],
                         comparators.at(static_cast<std::size_t>(expression.compared_by)), operands[1]);
    case scalar_kind::lookup: return fmt::format("lookup({})", operands[0]);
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
