#include "actors/control/planner/plain_text.hpp"

#include "messages/base/words.hpp"
#include "messages/step.hpp"
#include "messages/values/convert.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

constexpr std::uint8_t both_cases = text_trait::lower_case | text_trait::upper_case;

bool is_case_blind(const sql_type& type) {
  return !type.rules.tells(collation::letter_case) && !type.rules.tells(collation::code_points);
}

std::string in_case_of(std::uint8_t traits, std::string_view text) {
  return (traits & text_trait::lower_case) != 0 ? ascii_lower(text) : ascii_upper(text);
}

}  // namespace

bool has_one_spelling(const scalar& column, const estimates& facts) {
  const std::uint8_t traits = facts.text_traits(column);
  return (traits & text_trait::beyond_ascii) == 0 &&
         (column.type.is_padded() || (traits & text_trait::trailing_blank) == 0) &&
         ((traits & both_cases) != both_cases || !is_case_blind(column.type));
}

std::optional<scalar> on_own_spelling(const scalar& condition, const estimates& facts) {
  const bool is_equality =
      condition.kind == scalar_kind::comparison && condition.compared_by <= comparator::not_equal;
  if ((!is_equality && condition.kind != scalar_kind::in_list) ||
      !condition.operands[0].is_call(operation::comparison_key)) {
    return std::nullopt;
  }
  const scalar* column = condition.operands[0].operands.data();
  const sql_type compared_as = column->type;
  // A wider type holds the same bytes, though perhaps with more blanks.
  if (column->is_call(operation::cast) && column->operands[0].type.is_text() &&
      keeps_every_value(column->operands[0].type, compared_as)) {
    column = column->operands.data();
  }
  if (!is_case_blind(compared_as) || !is_case_blind(column->type) || !has_one_spelling(*column, facts)) {
    return std::nullopt;
  }
  scalar plain = condition;
  plain.operands[0] = *column;
  for (auto& each : std::span(plain.operands).subspan(1)) {
    const auto text =
        each.is_constant() && !each.constant.null ? ascii_with_key(each.constant.bytes) : std::nullopt;
    if (!text || text->ends_with(' ')) return std::nullopt;
    std::string spelt = in_case_of(facts.text_traits(*column), *text);
    if (column->type.is_padded()) spelt.resize(std::max<std::size_t>(spelt.size(), column->type.length), ' ');
    each = make_constant(value::of_bytes(std::move(spelt)), column->type);
  }
  return plain;
}

std::optional<std::string> plain_like(const scalar& call, const estimates& facts) {
  if (call.operands.size() != 2 || !call.operands[1].is_constant() || call.operands[1].constant.null) {
    return std::nullopt;
  }
  const scalar& column = call.operands[0];
  const std::string& pattern = call.operands[1].constant.bytes;
  const std::uint8_t traits = facts.text_traits(column);
  // The engine's own can take exponential time with _, and knows no classes.
  if ((traits & text_trait::beyond_ascii) != 0 || !is_ascii(pattern) ||
      pattern.find_first_of("[_") != std::string::npos) {
    return std::nullopt;
  }
  if ((traits & text_trait::trailing_blank) != 0 && !pattern.ends_with('%')) return std::nullopt;
  if (!is_case_blind(column.type)) return "LIKE " + engine_string(pattern);
  if ((traits & both_cases) == both_cases) return std::nullopt;
  return "LIKE " + engine_string(in_case_of(traits, pattern));
}

}  // namespace sixty
