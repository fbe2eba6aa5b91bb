#include "actors/lib/text/header_guess.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <set>

#include "actors/lib/text/column_guess.hpp"
#include "actors/lib/text/column_words.hpp"
#include "actors/lib/text/written_numbers.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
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
  if (values::read_field(bare_number(field), sql_type::of(type_id::float_), {}, ignored) !=
      values::text_fault::malformed) {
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

enum class text_style : std::uint8_t { lower, upper, mixed, coded };

text_style style_of(const std::string& field) {
  if (field.find_first_of("0123456789@") != std::string::npos) return text_style::coded;
  if (field == to_lower(field)) return text_style::lower;
  return field == to_upper(field) ? text_style::upper : text_style::mixed;
}

/// Whether the names are all written in one style, and all of some column below them in one other.
bool has_own_style(std::span<const sampled_record> records) {
  const auto& names = records[0].fields;
  const text_style own = style_of(names[0]);
  const auto is_odd = [&](const std::string& name) { return !name.empty() && style_of(name) != own; };
  if (own == text_style::coded || std::ranges::any_of(names, is_odd)) return false;
  // Abbreviations such as USA are in capitals wherever they stand.
  const auto is_short = [](const std::string& name) { return name.size() <= 4; };
  if (own == text_style::upper && std::ranges::all_of(names, is_short)) return false;
  std::size_t unlike_columns = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::set<text_style> below;
    std::size_t values = 0;
    bool has_addresses = false;
    for (const auto& record : records.subspan(1)) {
      if (i >= record.fields.size() || record.fields[i].empty()) continue;
      below.insert(style_of(record.fields[i]));
      has_addresses |= record.fields[i].find('@') != std::string::npos;
      ++values;
      if (below.size() > 1 || below.contains(own)) break;
    }
    if (below.size() != 1 || below.contains(own)) continue;
    // A word above one or two others says little, least of all if those are codes.
    const bool is_telling = has_addresses || below.contains(text_style::lower);
    if (values >= 3 || (names.size() > 1 && is_telling)) return true;
    ++unlike_columns;
  }
  return unlike_columns > 1;
}

/// As in "region,2024,2025".
bool names_periods(std::span<const sampled_record> records, std::string_view null_token) {
  const auto& fields = records[0].fields;
  const auto is_period = [&](const std::string& field) {
    return is_one_of(kind_of(field, null_token), field_kind::year, field_kind::other);
  };
  const auto are_far_apart = [](const std::string& left, const std::string& right) {
    return left == right || std::abs(whole_number(left).value_or(0) - whole_number(right).value_or(0)) > 10;
  };
  return fields.size() > 2 && !is_period(fields[0]) &&
         std::all_of(fields.begin() + 1, fields.end(), is_period) &&
         (is_column_name(fields[0]) ||
          std::adjacent_find(fields.begin() + 1, fields.end(), are_far_apart) == fields.end()) &&
         stands_out(records, null_token);
}

}  // namespace

bool has_typed_field(const sampled_record& record) {
  return std::ranges::any_of(record.fields, column_guess::is_typed);
}

bool has_blank_field(const sampled_record& record) {
  return std::any_of(record.fields.begin(), record.fields.end() - 1,
                     [](const std::string& field) { return trim(field).empty(); });
}

bool is_spaced_header(const sampled_record& record) {
  return record.fields.size() > 1 && std::all_of(record.fields.begin() + 1, record.fields.end(),
                                                 [](const auto& name) { return name.starts_with(' '); });
}

bool looks_like_row(std::span<const sampled_record> records) {
  const auto& first = records[0].fields;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto repeats = [&](const sampled_record& record) {
      return i < record.fields.size() && record.fields[i] == first[i] && record.fields != first;
    };
    const bool is_address = first[i].find('.', first[i].find('@')) != std::string::npos;
    if (is_address || (!trim(first[i]).empty() && std::ranges::any_of(records.subspan(1), repeats)))
      return true;
  }
  return false;
}

bool looks_like_header(std::span<const sampled_record> records, std::string_view null_token) {
  if (records.empty()) return false;
  if (has_typed_field(records[0])) return names_periods(records, null_token);
  const auto nearest = records.first(std::min<std::size_t>(records.size(), 50));
  if (has_column_names(records[0]) &&
      std::ranges::count_if(nearest, has_column_names) * 2 <= std::ssize(nearest) + 1) {
    return true;
  }
  return !looks_like_row(records) &&
         (stands_out(records, null_token) || (!has_blank_field(records[0]) && has_own_style(records)));
}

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
    has_odd_period |= is_one_of(own, field_kind::year, field_kind::other) && 2 * below[own] < values;
    has_number |= own == field_kind::number;
  }
  return (has_odd_period && !has_number) ||
         (counts_columns(records[0]) && std::ranges::none_of(rest, counts_columns));
}

}  // namespace sixty::text
