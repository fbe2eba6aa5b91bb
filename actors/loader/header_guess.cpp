#include "actors/loader/header_guess.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "actors/loader/column_guess.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

/// The last is a date, or anything else that has a type.
enum class field_kind : std::uint8_t { blank, text, number, year, other };

std::optional<int> whole_number(std::string_view field) {
  const std::string_view text = trim(field);
  int number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

field_kind kind_of(std::string_view field, std::string_view null_token) {
  if (trim(field).empty() || field == null_token) return field_kind::blank;
  if (const auto number = whole_number(field); number >= 1900 && number <= 2100) return field_kind::year;
  value ignored;
  if (read_field(field, sql_type::of(type_id::float_), {}, ignored) != text_fault::malformed) {
    return field_kind::number;
  }
  return column_guess::is_typed(field) ? field_kind::other : field_kind::text;
}

/// As in "name,1,2,3".
bool counts_columns(const sampled_record& record) {
  constexpr std::size_t shortest_run = 3;
  const auto is_number = [](const std::string& field) { return whole_number(field).has_value(); };
  const std::span run(std::ranges::find_if(record.fields, is_number), record.fields.end());
  const auto breaks_run = [](const std::string& left, const std::string& right) {
    return whole_number(right) != std::int64_t{whole_number(left).value_or(0)} + 1;
  };
  return run.size() >= shortest_run && (run.size() < record.fields.size() || whole_number(run[0]) == 0) &&
         std::ranges::adjacent_find(run, breaks_run) == run.end();
}

}  // namespace

bool stands_out(std::span<const sampled_record> records, std::string_view null_token) {
  if (records.size() < 2) return false;
  const auto rest = records.subspan(1);
  bool has_odd_period = false;
  bool has_number = false;
  for (std::size_t i = 0; i < records[0].fields.size(); ++i) {
    const field_kind own = kind_of(records[0].fields[i], null_token);
    std::map<field_kind, std::size_t> below;
    for (const auto& each : rest) {
      ++below[i < each.fields.size() ? kind_of(each.fields[i], null_token) : field_kind::blank];
    }
    const std::size_t values = rest.size() - below[field_kind::blank];
    if (own == field_kind::text && values > 0 && below[own] == 0) return true;
    has_odd_period |= own >= field_kind::year && 2 * below[own] < values;
    has_number |= own == field_kind::number;
  }
  return (has_odd_period && !has_number) ||
         (counts_columns(records[0]) && std::ranges::none_of(rest, counts_columns));
}

}  // namespace sixty
