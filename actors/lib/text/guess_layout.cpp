#include "actors/lib/text/guess_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "actors/lib/text/column_guess.hpp"
#include "actors/lib/text/column_words.hpp"
#include "actors/lib/text/decoders.hpp"
#include "actors/lib/text/header_guess.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

/// How a file with no table to go by is laid out, under one delimiter.
struct layout_guess {
  layout_guess(const text_sample& sample, dialect given)
      : cut(std::move(given)), records(sample_records(sample, cut)) {
    std::map<std::size_t, std::size_t> counts;
    for (const auto& record : records) ++counts[record.fields.size()];
    for (const auto& [fields, count] : counts) {
      if (count < fitting) continue;
      width = fields;
      fitting = count;
    }
    const auto is_title = [&](const sampled_record& record) {
      return (record.is_lone_text() || record.fields.size() + 1 < width || record.fields.size() == 1) &&
             !has_typed_field(record) && width > 1;
    };
    while (titles < std::min(most_title_lines, records.size()) && is_title(records[titles])) ++titles;
    if (titles == records.size() ||
        (has_typed_field(records[titles]) && !stands_out(std::span(records).subspan(titles), ""))) {
      titles = 0;
    }
  }

  bool cuts_rows() const { return width > 1 && 2 * fitting > records.size(); }
  bool fits(const sampled_record& record) const {
    return record.has_fields(width - (ends_in_delimiter() ? 1 : 0));
  }
  std::tuple<bool, bool, std::size_t> fit() const {
    return {cuts_rows() && fits(records[titles]), cuts_rows(), fitting};
  }
  bool ends_in_delimiter() const {
    return width > 1 && std::ranges::all_of(std::span(records).subspan(titles), [&](const auto& record) {
             return record.fields.size() < width || record.fields.back().empty();
           });
  }

  dialect cut;
  std::vector<sampled_record> records;
  std::size_t width = 0;
  std::size_t fitting = 0;
  std::size_t titles = 0;
};

std::size_t names_in(const sampled_record& record) {
  std::set<std::string_view> names;
  for (const auto& field : record.fields) names.insert(trim(field));
  return names.size() - names.count("");
}

/// Of the lines that --skip leaves out, the last of those that name the most columns.
std::optional<sampled_record> skipped_names(std::string_view skipped, const dialect& cut, std::size_t count) {
  std::optional<sampled_record> best;
  for (const auto& record : sample_records({skipped}, cut)) {
    if (record.has_fields(count) && (!best || names_in(record) >= names_in(*best))) best = record;
  }
  return best;
}

layout_guess best_layout(const text_sample& sample, std::string_view last_skipped, const std::string& row_end,
                         const load_options& options, std::optional<std::string> declared) {
  if (options.delimiter) declared = options.delimiter;
  std::vector<layout_guess> guesses;
  for (const auto& delimiter : declared ? std::vector{*declared} : usual_delimiters()) {
    dialect cut = options.cut_by(delimiter, row_end);
    check_marks(cut);
    const layout_guess& plain = guesses.emplace_back(sample, cut);
    // A quoted field after a space spoils the plain reading's count of fields, so that is not gone by.
    cut.is_spaced = true;
    layout_guess spaced(sample, cut);
    const auto heads = sample_records({last_skipped}, plain.cut);
    if (plain.records.empty() || spaced.records.empty()) continue;
    if (is_spaced_header(plain.records[std::min(spaced.titles, plain.records.size() - 1)]) ||
        (!heads.empty() && is_spaced_header(heads[0]))) {
      guesses.back() = std::move(spaced);
    }
  }
  std::ranges::stable_sort(guesses, std::greater(), &layout_guess::fit);
  if (!guesses[0].cuts_rows() && !declared) return {sample, options.cut_by("\x1F", row_end)};
  if (guesses.size() > 1 && guesses[0].fit() == guesses[1].fit()) {
    fail(errc::bad_file, "Both {} and {} cut it into rows. Name the delimiter with --delimiter.",
         quoted_excerpt(guesses[0].cut.delimiter), quoted_excerpt(guesses[1].cut.delimiter));
  }
  return guesses[0];
}

bool means_no_value(std::string_view field) {
  static const std::set<std::string> markers{"",    "-",    "?",       "n/a",     "#n/a", "na",
                                             "nan", "null", "none",    "unknown", "\\n",  "tbd",
                                             "tba", "tbc",  "pending", "missing"};
  // Laboratories write <LOD or <0.5 for what is too little to measure.
  return markers.contains(ascii_lower(trim(field))) || trim(field).starts_with('<');
}

/// What the first record has above columns of numbers or dates, if it is all text.
std::set<std::string> names_of_typed_columns(std::span<const sampled_record> records) {
  if (records.size() < 2 || has_typed_field(records[0])) return {};
  std::set<std::string> names;
  for (std::size_t i = 0; i < records[0].fields.size(); ++i) {
    const auto has = [&](const sampled_record& record, bool (*test)(std::string_view)) {
      return i < record.fields.size() && test(record.fields[i]);
    };
    const auto is_typed = [&](const auto& record) { return has(record, column_guess::is_typed); };
    const auto suits = [&](const auto& record) { return is_typed(record) || has(record, means_no_value); };
    if (!means_no_value(records[0].fields[i]) && std::ranges::any_of(records.subspan(1), is_typed) &&
        std::ranges::all_of(records.subspan(1), suits)) {
      names.insert(ascii_lower(trim(records[0].fields[i])));
    }
  }
  return names;
}

bool is_unit(const std::string& name) {
  static const std::set<std::string> units{
      "%",   "$",   "€",    "£",     "usd",  "eur",     "gbp",   "chf",     "jpy",    "kg",
      "g",   "mg",  "lb",   "km",    "m",    "cm",      "mm",    "l",       "ml",     "s",
      "ms",  "min", "h",    "hours", "days", "years",   "pcs",   "units",   "°c",     "°f",
      "kwh", "m/s", "km/h", "mg/l",  "int",  "integer", "float", "decimal", "number", "date"};
  return units.contains(name) || name.starts_with('(') || name.starts_with('[');
}

/// Whether it has a different name for each column, as no title and no row of group names has. Programs leave
/// a first column of row numbers without one.
bool is_whole_header(const sampled_record& record, const layout_guess& layout) {
  if (!layout.fits(record) || has_typed_field(record)) return false;
  const std::size_t unnamed =
      (layout.width > 2 && record.fields[0].empty() ? 1 : 0) + (layout.ends_in_delimiter() ? 1 : 0);
  return record.may_have_unnamed_columns() || names_in(record) + unnamed >= layout.width;
}

/// Whether the line under the skipped ones is a row whatever it holds, since the header has been skipped.
bool is_first_row(std::span<const sampled_record> records, const sampled_record& above,
                  const layout_guess& layout) {
  return is_whole_header(above, layout) &&
         (has_column_names(above) ||
          (!has_column_names(records[0]) && names_of_typed_columns(records).size() < 2));
}

[[noreturn]] void fail_lower_header(const sampled_record& lower, const dialect& cut, bool can_be_row) {
  fail(errc::bad_file,
       "Its line {}, {}, looks like a header, but is below another line. Give --skip {} if the rows start "
       "after it{}.",
       lower.line, quoted_excerpt(join(lower.fields, cut.delimiter)), lower.last_line,
       can_be_row ? fmt::format(", or --skip {} if it is a row", lower.line - 1)
                  : ". Otherwise remove it, or make the table first");
}

/// The last of the first few records that may be a second header, a line of units, or the header under lines
/// that are not titles. It would make text of every column.
const sampled_record* lower_header(const layout_guess& layout, std::string_view null_token) {
  const auto records = std::span(layout.records).subspan(layout.titles);
  for (std::size_t i = std::min(most_title_lines, records.size() - 1); i > 0; --i) {
    if (has_typed_field(records[i]) || !layout.fits(records[i])) continue;
    const auto above = records.first(i);
    const bool is_under_gaps =
        !has_blank_field(records[i]) && std::ranges::all_of(above, [&](const auto& record) {
          return !layout.fits(record) || has_blank_field(record) ||
                 (record.fields.back().empty() && !layout.ends_in_delimiter());
        });
    const auto named = names_of_typed_columns(records.subspan(i));
    // One word among numbers is likelier a value, such as ALL, unless more speaks against that.
    const bool is_odd_second =
        i == 1 && (!is_whole_header(records[0], layout) || has_column_names(records[1]) ||
                   has_blank_field(records[1]) || std::ranges::any_of(named, is_unit) ||
                   std::ranges::any_of(named, is_column_name));
    if (named.size() > (is_odd_second || is_under_gaps ? 0 : 1) ||
        (is_under_gaps && !records[0].fields[0].empty() &&
         looks_like_header(records.subspan(i), null_token))) {
      return &records[i];
    }
  }
  return nullptr;
}

/// Whether the line under any titles is a header. Throws if that or another line may be either.
bool starts_with_header(const layout_guess& layout, std::string_view skipped, const load_options& options) {
  const auto records = std::span(layout.records).subspan(layout.titles);
  const std::string null_token = options.null_token.value_or("");
  const bool is_all_text = !has_typed_field(records[0]);
  if (options.skip) {
    const auto above = sample_records({skipped}, layout.cut);
    if (!above.empty() && is_whole_header(above.back(), layout)) {
      if (is_first_row(layout.records, above.back(), layout)) return false;
      if (!has_column_names(records[0])) fail_lower_header(records[0], layout.cut, false);
    }
    return options.skip > 0 && is_all_text && !std::ranges::any_of(records[0].fields, means_no_value) &&
           stands_out(records, null_token);
  }
  if (const sampled_record* lower = lower_header(layout, null_token)) {
    fail_lower_header(*lower, layout.cut,
                      lower == &records[1] && is_first_row(records.subspan(1), records[0], layout));
  }
  if (layout.cuts_rows() && !layout.fits(records[0])) {
    const auto first = std::ranges::find_if(records, [&](const auto& record) { return layout.fits(record); });
    fail(errc::bad_file,
         "Its line {} has {}, and most have {}. Give --skip {} to start at the first of those, or name "
         "another "
         "delimiter with --delimiter.",
         records[0].line, counted(records[0].fields.size(), "field"), layout.width, first->line - 1);
  }
  const bool is_sure =
      is_all_text ? looks_like_header(records, null_token) || (layout.titles == 0 && !looks_like_row(records))
                  : !stands_out(records, null_token);
  if (!is_sure) {
    fail_unsure_of_header(records[0], layout.fits(layout.records[0]) ? layout.records[0] : records[0],
                          layout.cut);
  }
  return is_all_text;
}

}  // namespace

std::vector<column_definition> text_columns(load_files& files) {
  load_options& options = files.options;
  source_ptr source = files.open_text(0, files.open_ahead(0));
  const std::string start = peek(source, 8 * sample_size);
  check_is_text(start, options.values.rules);
  text_sample sample{start, start.size() < 8 * sample_size};
  const std::string row_end = row_end_of(start, options);
  std::string_view last_skipped;
  for (; sample.first_line <= options.skip.value_or(0) && !sample.text.empty(); ++sample.first_line) {
    last_skipped = sample.text.substr(0, std::min(sample.text.find(row_end), sample.text.size() - 1) + 1);
    sample.text.remove_prefix(last_skipped.size());
  }
  const std::string_view skipped = std::string_view(start).substr(0, start.size() - sample.text.size());
  const auto declared = take_declared_delimiter(sample, row_end);
  const layout_guess layout = best_layout(sample, last_skipped, row_end, options, declared);
  if (layout.records.empty()) fail(errc::bad_file, "It has no rows to make a table from.");
  options.delimiter = layout.cut.delimiter;
  options.is_spaced = layout.cut.is_spaced;

  const bool has_header = starts_with_header(layout, skipped, options);
  const sampled_record& first = layout.records[layout.titles];
  std::vector<column_definition> columns(first.fields.size() -
                                         (first.fields.back().empty() && layout.ends_in_delimiter() ? 1 : 0));
  const auto names = has_header ? first : skipped_names(skipped, layout.cut, columns.size());
  std::set<std::string> seen;
  bool keeps_names = has_header && !options.skip;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string_view written = names ? trim(names->fields[i]) : "";
    std::string name =
        written.empty() ? fmt::format("column{}", i + 1) : std::string(text_prefix(written, 120));
    while (!seen.insert(name_key(name)).second) name += fmt::format("_{}", i + 1);
    keeps_names &= name == written;
    columns[i] = {static_cast<std::int32_t>(i + 1), name,
                  sql_type::sized(type_id::nvarchar, sql_type::max_length)};
  }
  if (!keeps_names) options.skip = has_header ? first.last_line : sample.first_line - 1;
  return columns;
}

}  // namespace sixty::text
