#include "actors/lib/text/like_results.hpp"

#include <algorithm>

#include "actors/lib/text/file_ending.hpp"
#include "messages/base/words.hpp"

namespace sixty::text {
namespace {

bool is_spelt_like_results(std::string_view field, const sql_type& type) {
  if (field.empty()) return true;
  if (type.is_number())
    return std::ranges::all_of(field, [](char c) { return is_digit(c) || is_one_of(c, '.', '-', '+', 'e'); });
  if (type.is_temporal()) return field.size() >= 8 && (field[4] == '-' || field[2] == ':');
  return true;
}

/// Whether it ends in a line of only commas, and has two of them together, there or between its rows.
bool has_gaps_like_a_sheet(std::string_view text, std::size_t fields) {
  const std::string empty_row = std::string(fields - 1, ',') + "\n";
  if (!text.ends_with("\n" + empty_row)) return false;
  // Sorted results start with their NULLs.
  const std::size_t first_value = text.find_first_not_of(",\n", text.find('\n'));
  return padding_size(text) > 0 ||
         text.find("\n" + empty_row + empty_row, first_value) != std::string_view::npos;
}

}  // namespace

bool is_cut_like_results(const text_sample& sample, const dialect& cut,
                         std::span<const sampled_record> records) {
  const auto is_plain = [&](const sampled_record& record) {
    return !record.has_needless_quotes && record.fields.size() == records[0].fields.size();
  };
  const bool has_one_field = !records.empty() && records[0].fields.size() == 1;
  return (cut.delimiter == "," || has_one_field) && cut.row_end == "\n" && !cut.is_spaced &&
         !sample.text.substr(0, sample.text.find('\n')).ends_with('\r') &&
         (!sample.ends_file || sample.text.ends_with('\n')) && std::ranges::all_of(records, is_plain);
}

bool has_rows_like_results(const text_sample& sample, std::span<const sampled_record> rows,
                           const std::vector<column_source>& sources,
                           const std::vector<column_definition>& columns) {
  const bool is_marked = sample.ends_file && sample.text.ends_with(",\n\n");
  std::size_t fields = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (sources[i].field == column_source::absent) continue;
    ++fields;
    const auto field = static_cast<std::size_t>(sources[i].field);
    const auto is_plain = [&](const sampled_record& row) {
      return field >= row.fields.size() || is_spelt_like_results(row.fields[field], columns[i].type);
    };
    if (!columns[i].nullable || !std::ranges::all_of(rows, is_plain)) return false;
  }
  return is_marked ||
         (fields == columns.size() && !(sample.ends_file && has_gaps_like_a_sheet(sample.text, fields)));
}

}  // namespace sixty::text
