#include "actors/control/planner/scalar_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "messages/base/words.hpp"
#include "messages/step.hpp"
#include "messages/values/convert.hpp"

namespace sixty {
namespace {

std::string cast_to(const std::string& sql, const sql_type& type) {
  return fmt::format("CAST({} AS {})", sql, engine_type(type));
}

std::optional<std::string> native_cast(const scalar& call, const std::string& operand) {
  const sql_type& from = call.operands[0].type;
  if (!keeps_every_value(from, call.type) || from.is_float()) {
    return std::nullopt;  // A float is checked for infinity.
  }
  if (from.is_exact()) return cast_to(operand, call.type);
  const bool same_holding =
      engine_type(from) == engine_type(call.type) && from.id != type_id::time && !call.type.is_padded();
  return same_holding ? std::optional(operand) : std::nullopt;
}

/// The engine's integers and decimals overflow with an error, as T-SQL's do, but it never gives up scale for
/// precision.
std::optional<std::string> native_arithmetic(const scalar& call, const std::vector<std::string>& operands) {
  const sql_type& result = call.type;
  const char symbol = call.called == operation::add ? '+' : call.called == operation::subtract ? '-' : '*';
  if (result.is_integer()) return fmt::format("({} {} {})", operands[0], symbol, operands[1]);
  if (result.id != type_id::decimal || result.precision == sql_type::max_precision) return std::nullopt;
  const sql_type widened = sql_type::decimal(result.precision, call.operands[0].type.scale);
  return cast_to(
      fmt::format("{} {} {}", cast_to(operands[0], symbol == '*' ? widened : result), symbol, operands[1]),
      result);
}

std::string write_call(const scalar& call, const std::vector<std::string>& operands,
                       std::vector<signature>& operations) {
  std::optional<std::string> native;
  if (call.called == operation::cast) native = native_cast(call, operands[0]);
  if (call.called >= operation::add && call.called <= operation::multiply) {
    native = native_arithmetic(call, operands);
  }
  if (native) return *native;
  const signature wanted = signature_of(call);
  if (std::ranges::find(operations, wanted) == operations.end()) operations.push_back(wanted);
  return fmt::format("{}({})", engine_name(wanted), join(operands, ", "));
}

std::string write_choice(const std::vector<std::string>& operands) {
  std::string sql = "CASE";
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
    sql += fmt::format(" WHEN {} THEN {}", operands[i], operands[i + 1]);
  }
  return fmt::format("{} ELSE {} END", sql, operands.back());
}

}  // namespace

std::string engine_column(column_id id) { return "v" + std::to_string(id); }

std::string write_scalar(const scalar& expression, std::vector<signature>& operations) {
  constexpr std::array comparators{"=", "<>", "<", "<=", ">", ">="};
  std::vector<std::string> operands;
  operands.reserve(expression.operands.size());
  for (const auto& operand : expression.operands) operands.push_back(write_scalar(operand, operations));
  switch (expression.kind) {
    case scalar_kind::column: return engine_column(expression.column);
    case scalar_kind::constant: return engine_literal(expression.constant, expression.type);
    case scalar_kind::call: return write_call(expression, operands, operations);
    case scalar_kind::choice: return write_choice(operands);
    case scalar_kind::coalesce: return fmt::format("coalesce({})", join(operands, ", "));
    case scalar_kind::comparison:
      return fmt::format("({} {} {})", operands[0],
                         comparators.at(static_cast<std::size_t>(expression.compared_by)), operands[1]);
    case scalar_kind::in_list:
      return fmt::format("({} IN ({}))", operands[0], join({operands.begin() + 1, operands.end()}, ", "));
    case scalar_kind::is_null: return fmt::format("({} IS NULL)", operands[0]);
    case scalar_kind::conjunction: return fmt::format("({})", join(operands, " AND "));
    case scalar_kind::disjunction: return fmt::format("({})", join(operands, " OR "));
    default: return fmt::format("(NOT {})", operands[0]);
  }
}

}  // namespace sixty
