#include "actors/lib/text/file_ending.hpp"

#include <algorithm>

#include "actors/lib/text/totals_line.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::text {
namespace {

/// Where the last `count` lines start, not counting empty ones after them. Nothing if no line is before them.
std::optional<std::size_t> start_of_last_lines(std::string_view text, std::uint64_t count,
                                               const dialect& cut) {
  std::size_t end = text.find_last_not_of(" \t\r\n" + cut.delimiter);
  for (; count > 0 && end != std::string_view::npos; --count) end = text.substr(0, end).rfind(cut.line_end());
  if (end == std::string_view::npos) return std::nullopt;
  return end + cut.line_end().size();
}

bool goes_to_text(std::size_t field, const text_format& format,
                  const std::vector<column_definition>& columns) {
  const auto source =
      std::ranges::find(format.sources, static_cast<std::int32_t>(field), &column_source::field);
  return source == format.sources.end() || columns[source - format.sources.begin()].type.is_text();
}

}  // namespace

std::size_t ending_size(const load_options& options) {
  return options.skip_last.value_or(0) > 0 ? 256 * kibibyte : 2 * kibibyte;
}

bool ends_in_empty_rows(std::string_view text) {
  return text.substr(text.size() - std::min<std::size_t>(text.size(), kibibyte)).find_first_not_of(",\n") ==
         std::string_view::npos;
}

std::size_t padding_size(std::string_view ending) {
  const std::size_t last_value = ending.find_last_not_of(",\n");
  const std::size_t row_end = ending.find('\n', last_value);
  if (last_value != std::string_view::npos && row_end == std::string_view::npos) return 0;
  const std::string_view padding = ending.substr(row_end + 1);
  const bool has_two_lines = trim(padding, "\n").find('\n') != std::string_view::npos;
  return has_two_lines && !padding.ends_with("\n\n") ? padding.size() : 0;
}

std::size_t length_of_rows(const text_sample& ending, bool is_all, const text_format& format,
                           const load_options& options, const std::vector<column_definition>& columns) {
  if (options.skip_last == 0 || options.values.rules != loader_rules::sixty || format.has_guarded_text) {
    return ending.text.size();
  }
  if (options.skip_last) {
    const auto start = start_of_last_lines(ending.text, *options.skip_last, format.cut);
    if (!start && !is_all) {
      fail(errc::bad_file, "--skip-last can leave out {} at most. Remove the lines from the file.",
           readable_size(ending_size(options)));
    }
    return start.value_or(0);
  }
  const auto may_have_totals = [&](const sampled_record& record) {
    const auto label = total_label_of(record);
    if (!label) return record.fields.size() > 1 && trim(record.fields[0]).empty();
    // In a column of another type it makes a bad row, which may be tolerated.
    return options.rejects.tolerance() == 0 || goes_to_text(label->field, format, columns);
  };
  const std::string_view last_lines =
      ending.text.substr(start_of_last_lines(ending.text, 3, format.cut).value_or(0));
  if (std::ranges::any_of(sample_records({last_lines}, format.cut), may_have_totals)) {
    totals_finder totals(format, is_all);
    for_each_record(ending, format.cut, [&](const sampled_record& record) {
      totals.add(record);
      return true;
    });
    totals.check_evident();
  }
  return ending.text.size();
}

}  // namespace sixty::text
