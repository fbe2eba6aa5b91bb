#include "actors/lib/sql/binder/text_rules.hpp"

#include <algorithm>
#include <array>

#include "actors/lib/functions/checksums.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::binder {
namespace {

bool is_written_in_numbers(const tsql::expression& written) {
  using kind = tsql::expression_kind;
  if (written.kind != kind::unary && written.kind != kind::arithmetic) return written.kind == kind::number;
  return std::ranges::all_of(written.operands, is_written_in_numbers);
}

bool is_conversion_from_unicode(const scalar& text) {
  const bool converts =
      text.is_call(operation::cast) || text.is_call(operation::try_cast) || text.is_call(operation::store);
  if (!converts) return false;
  const scalar& source = text.operands[0];
  return source.type.is_national() || source.type.is_variant() || is_conversion_from_unicode(source);
}

}  // namespace

scalar in_unicode_order(scalar text) {
  const collation rules = text.type.rules;
  if (!text.type.is_text() || rules.for_text(text.type.is_national()) == rules.for_text(true)) return text;
  return make_cast(std::move(text), sql_type::sized(type_id::nvarchar, sql_type::max_length, rules));
}

void hide_varying_counts(const functions::builtin& function, const tsql::expression& call,
                         std::span<functions::argument_facts> facts) {
  constexpr std::array<std::string_view, 6> counting{"LEFT",  "REPLICATE", "RIGHT",
                                                     "SPACE", "STUFF",     "SUBSTRING"};
  if (std::ranges::find(counting, function.name) == counting.end()) return;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    if (!is_written_in_numbers(call.operands[i])) facts[i].constant = nullptr;
  }
}

scalar call_by_characters(operation name, sql_type result, std::vector<scalar> operands,
                          const std::string& function) {
  constexpr std::array<std::string_view, 10> counting{
      "", "CHARINDEX", "LEFT", "LEN", "PATINDEX", "REVERSE", "RIGHT", "STUFF", "SUBSTRING", "UNICODE"};
  const auto keeps_pairs = [](const scalar& each) {
    return each.type.is_text() && each.type.rules.tells(collation::whole_pairs | collation::utf8);
  };
  if (std::ranges::none_of(operands, keeps_pairs) || std::ranges::count(counting, function) == 0)
    return make_call(name, result, std::move(operands), function);
  // Lengths are still in halves of pairs.
  if (result.is_text() && !result.is_max())
    result.length = std::min(2 * result.length, result.length_limit());
  operands.insert(operands.begin(), make_constant(value::of_bytes(function), any_text));
  const bool is_condition = name == operation::like;
  scalar made = make_call(operation::builtin, result, std::move(operands), "by_characters");
  return is_condition ? make_comparison(comparator::equal, std::move(made), make_integer(1, type_id::bit),
                                        without_dates())
                      : made;
}

scalar as_its_bytes(scalar text) {
  if (!is_utf8_text(text.type)) return text;
  const sql_type type = sql_type::sized(
      type_id::varbinary,
      text.type.is_max() ? sql_type::max_length : std::min(3 * text.type.length, text.type.length_limit()));
  return make_call(operation::builtin, type, list_of(std::move(text)), "same_bytes");
}

scalar held_to_code_page(scalar given, const binding& context, tsql::position where) {
  if (!given.type.is_text() || given.type.is_national() || is_utf8_text(given.type)) return given;
  if (given.is_constant() && !beyond_code_page(given.constant.bytes).empty()) {
    context.objects.beyond_synapse(
        where,
        fmt::format("characters outside code page 1252 in a varchar, as in {} (use nvarchar and N'...')",
                    quoted_excerpt(given.constant.bytes)));
  }
  if (!is_conversion_from_unicode(given) || !context.objects.is_strict()) return given;
  return with_code_page_check(std::move(given));
}

scalar with_code_page_check(scalar text) {
  const sql_type type = text.type;
  return make_call(operation::builtin, type, list_of(std::move(text)), "within_code_page");
}

void check_text_argument(const functions::builtin& function, std::size_t position, const scalar& given,
                         const binding& context, tsql::position where) {
  using place = std::pair<std::string_view, std::size_t>;
  constexpr std::array<place, 7> unconverted{{{"CHARINDEX", 0},
                                              {"ISJSON", 0},
                                              {"JSON_QUERY", 0},
                                              {"JSON_VALUE", 0},
                                              {"PATINDEX", 1},
                                              {"SUBSTRING", 0},
                                              {"TRIM", 0}}};
  if (given.type.is_text() || given.notes.is_untyped) return;
  if (std::ranges::find(unconverted, place(function.name, position)) == unconverted.end()) return;
  context.objects.beyond_synapse(where, fmt::format("{} as argument {} of {} (cast it to varchar)",
                                                    name_of(given.type.id), position + 1, function.name));
}

void check_checksum_arguments(const call_site& call) {
  const std::string name = ascii_upper(call.written.text);
  for (const scalar& each : call.arguments) {
    const sql_type type = each.notes.is_variant ? sql_type::of(type_id::sql_variant) : each.type;
    if (functions::has_sql_server_checksum(type, name != "CHECKSUM")) continue;
    const std::string collated = type.is_text() && !type.is_national() ? " under " + name_of(type.rules) : "";
    return call.context.objects.beyond_synapse(
        call.where,
        fmt::format("sixty's numbers for {} of {}{}: it gives others (HASHBYTES gives the same in both)",
                    name, name_of(type.id), collated));
  }
}

}  // namespace sixty::sql::binder
