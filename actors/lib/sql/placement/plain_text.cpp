#include "actors/lib/sql/placement/plain_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "actors/lib/exec/engine_sql.hpp"
#include "actors/lib/values/convert.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/step.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::placer {
namespace {

constexpr std::uint8_t both_cases = text_trait::lower_case | text_trait::upper_case;

bool is_case_blind(const sql_type& type) {
  return !type.rules.tells(collation::letter_case) && !type.rules.tells(collation::code_points);
}

std::string in_case_of(std::uint8_t traits, std::string_view text) {
  return (traits & text_trait::lower_case) != 0 ? ascii_lower(text) : ascii_upper(text);
}

/// A part of a text may end in a blank where the whole does not.
std::uint8_t traits_of(const scalar& text, const optimizer::estimates& facts) {
  return is_plain_substring(text, facts) ? facts.text_traits(text.operands[0]) | text_trait::trailing_blank
                                         : facts.text_traits(text);
}

}  // namespace

bool is_plain_substring(const scalar& expression, const optimizer::estimates& facts) {
  const auto is_position = [](const scalar& each) {
    return each.is_constant() && !each.constant.null && each.constant.exact >= 1 &&
           each.constant.exact <= std::numeric_limits<std::int32_t>::max();
  };
  return (expression.function == "SUBSTRING" || expression.function == "LEFT") &&
         (facts.text_traits(expression.operands[0]) & text_trait::beyond_ascii) == 0 &&
         std::ranges::all_of(std::span(expression.operands).subspan(1), is_position);
}

bool has_one_spelling(const scalar& column, const optimizer::estimates& facts) {
  const std::uint8_t traits = facts.text_traits(column);
  return (traits & text_trait::beyond_ascii) == 0 &&
         (column.type.is_padded() || (traits & text_trait::trailing_blank) == 0) &&
         ((traits & both_cases) != both_cases || !is_case_blind(column.type));
}

std::optional<plain_comparison> on_own_spelling(const scalar& condition, const optimizer::estimates& facts) {
  const bool is_equality = condition.kind == scalar_kind::comparison &&
                           is_one_of(condition.compared_by, comparator::equal, comparator::not_equal);
  if ((!is_equality && condition.kind != scalar_kind::in_list) ||
      !condition.operands[0].is_call(operation::comparison_key)) {
    return std::nullopt;
  }
  const scalar* text = condition.operands[0].operands.data();
  const sql_type compared_as = text->type;
  // A wider type holds the same bytes, though perhaps with more blanks.
  if (text->is_call(operation::cast) && text->operands[0].type.is_text() &&
      values::keeps_every_value(text->operands[0].type, compared_as)) {
    text = text->operands.data();
  }
  const std::uint8_t traits = traits_of(*text, facts);
  if ((traits & text_trait::beyond_ascii) != 0 || !is_case_blind(compared_as) || !is_case_blind(text->type)) {
    return std::nullopt;
  }
  plain_comparison plain{{*text}, (traits & both_cases) == both_cases};
  for (const auto& each : std::span(condition.operands).subspan(1)) {
    // A key that is a constant remembers the text that it was made from.
    if (!each.is_constant() || each.constant.null || each.operands.empty()) return std::nullopt;
    const std::string_view sought = trim_end(each.operands[0].constant.bytes);
    if (!is_ascii(sought)) return std::nullopt;
    std::string spelt = in_case_of(traits, sought);
    if (text->type.is_padded()) spelt.resize(std::max<std::size_t>(spelt.size(), text->type.length), ' ');
    const bool leaves_no_room =
        text->type.length > 0 && std::cmp_greater_equal(spelt.size(), text->type.length);
    if ((traits & text_trait::trailing_blank) != 0 && !leaves_no_room) return std::nullopt;
    plain.operands.push_back(make_constant(value::of_bytes(std::move(spelt)), text->type));
  }
  return plain;
}

std::string plain_pattern::on(const std::string& text, std::string_view test) const {
  return fmt::format("({} {} {})", needs_lowering ? "lower(" + text + ")" : text, test,
                     exec::engine_string(pattern));
}

std::optional<plain_pattern> plain_like(const scalar& call, const optimizer::estimates& facts) {
  if (!call.is_call(operation::like) || call.operands.size() != 2 || !call.operands[1].is_constant() ||
      call.operands[1].constant.null) {
    return std::nullopt;
  }
  const std::string& pattern = call.operands[1].constant.bytes;
  const std::uint8_t traits = traits_of(call.operands[0], facts);
  // The engine's own can take exponential time with _, and knows no classes.
  if ((traits & text_trait::beyond_ascii) != 0 || !is_ascii(pattern) ||
      pattern.find_first_of("[_") != std::string::npos) {
    return std::nullopt;
  }
  if ((traits & text_trait::trailing_blank) != 0 && !pattern.ends_with('%')) return std::nullopt;
  if (!is_case_blind(call.operands[0].type)) return plain_pattern{pattern};
  return plain_pattern{in_case_of(traits, pattern), (traits & both_cases) == both_cases};
}

}  // namespace sixty::sql::placer
