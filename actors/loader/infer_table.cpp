#include "actors/loader/infer_table.hpp"

#include <algorithm>
#include "actors/common/record_scanner.hpp"
#include "actors/loader/column_guess.hpp"
#include "actors/loader/header_guess.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// How a file with no table to go by is laid out, under one delimiter.
struct layout_guess {
  layout_guess(std::string_view sample, bool is_whole_file, dialect given)
      : cut(std::move(given)), records(sample_records(sample, is_whole_file, cut)) {
    std::map<std::size_t, std::size_t> counts;
    for (const auto& record : records) ++counts[record.fields.size()];
    for (const auto& [fields, count] : counts) {
      if (count >= fitting) std::tie(width, fitting) = std::pair(fields, count);
    }
    // Spreadsheets fill a title's line with empty fields.
    const auto is_title = [&](const sampled_record& record) {
      const bool is_lone_text = width > 1 && std::all_of(record.fields.begin() + 1, record.fields.end(),
                                                         std::mem_fn(&std::string::empty));
      return (is_lone_text || record.fields.size() + 1 < width || record.fields.size() == 1) &&
             std::ranges::none_of(record.fields, column_guess::is_typed) && width > 1;
    };
    while (titles < std::min(most_title_lines, records.size()) && is_title(records[titles])) ++titles;
    if (titles == records.size() || (std::ranges::any_of(records[titles].fields, column_guess::is_typed) &&
                                     !stands_out(std::span(records).subspan(titles), ""))) {
      titles = 0;
    }
  }

  std::pair<bool, std::size_t> fit() const {
    return {width > 1 && 2 * fitting > records.size() &&
                records[titles].has_fields(width - (ends_in_delimiter() ? 1 : 0)),
            fitting};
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

layout_guess best_layout(std::string_view sample, bool is_whole_file, const std::string& row_end,
                         const std::optional<std::string>& given) {
  if (given) return {sample, is_whole_file, {*given, row_end}};
  std::vector<layout_guess> guesses;
  for (const char* delimiter : {"\t", "|", ";", ","}) {
    guesses.emplace_back(sample, is_whole_file, dialect{delimiter, row_end});
  }
  std::ranges::stable_sort(guesses, std::greater(), &layout_guess::fit);
  if (!guesses[0].fit().first) return {sample, is_whole_file, {"\x1F", row_end}};
  if (guesses[0].fit() == guesses[1].fit()) {
    fail(errc::bad_file, "Both {} and {} cut it into rows. Name the delimiter with --delimiter.",
         quoted_excerpt(guesses[0].cut.delimiter), quoted_excerpt(guesses[1].cut.delimiter));
  }
  const auto& header = guesses[0].records[guesses[0].titles].fields;
  const bool is_spaced =
      std::all_of(header.begin() + 1, header.end(), [](const auto& name) { return name.starts_with(' '); });
  if (layout_guess spaced(sample, is_whole_file, {guesses[0].cut.delimiter + " ", row_end});
      is_spaced && spaced.fit() >= guesses[0].fit()) {
    return spaced;
  }
  return guesses[0];
}

/// Whether the line under any titles is a header. `lines` is how many there are up to its end.
bool starts_with_header(const layout_guess& layout, const load_options& options, std::uint64_t lines) {
  const auto records = std::span(layout.records).subspan(layout.titles);
  const bool is_all_text = std::ranges::none_of(records[0].fields, column_guess::is_typed);
  if (options.skip)
    return options.skip > 0 && is_all_text && stands_out(records, options.null_token.value_or(""));
  if (!is_all_text && stands_out(records, options.null_token.value_or(""))) {
    fail(errc::bad_file,
         "Line {0} could be a header or a row. Give --skip {0} if it is a header, or --skip {1} if it is a "
         "row.",
         lines, lines - 1);
  }
  return is_all_text;
}

/// Names each column, and sets the options so that the loader finds the same rows.
std::vector<column_definition> text_columns(load_files& files) {
  load_options& options = files.options;
  source_ptr source = files.open_text(0);
  const std::string start = peek(source, 8 * sample_size);
  check_is_text(start);
  std::string_view sample = start;
  const std::string row_end = row_end_of(sample, options);
  std::string_view last_skipped;
  for (std::uint64_t line = 0; line < options.skip.value_or(0) && !sample.empty(); ++line) {
    last_skipped = sample.substr(0, std::min(sample.find(row_end), sample.size() - 1) + 1);
    sample.remove_prefix(last_skipped.size());
  }
  const auto declared = take_declared_delimiter(sample, row_end);
  const layout_guess layout = best_layout(sample, start.size() < 8 * sample_size, row_end,
                                          options.delimiter ? options.delimiter : declared);
  if (layout.records.empty()) fail(errc::bad_file, "It has no rows to make a table from.");
  options.delimiter = layout.cut.delimiter;

  const sampled_record& first = layout.records[layout.titles];
  const auto lines_through = [&](std::size_t end) {
    return count_lines(std::string_view(start).substr(0, start.size() - sample.size() + end), layout.cut);
  };
  const bool has_header = starts_with_header(layout, options, lines_through(first.end));
  std::vector<column_definition> columns(first.fields.size() -
                                         (first.fields.back().empty() && layout.ends_in_delimiter() ? 1 : 0));
  const auto skipped = sample_records(last_skipped, true, layout.cut);
  const bool are_names_skipped = !skipped.empty() && skipped[0].has_fields(columns.size());
  const sampled_record* names = has_header ? &first : are_names_skipped ? skipped.data() : nullptr;
  std::set<std::string> seen;
  bool keeps_names = has_header && !options.skip;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string_view written = names != nullptr ? trim(names->fields[i]) : "";
    std::string name =
        written.empty() ? fmt::format("column{}", i + 1) : std::string(text_prefix(written, 120));
    while (!seen.insert(name_key(name)).second) name += fmt::format("_{}", i + 1);
    keeps_names &= name == written;
    columns[i] = {static_cast<std::int32_t>(i + 1), name,
                  sql_type::sized(type_id::nvarchar, sql_type::max_length)};
  }
  if (!keeps_names) options.skip = lines_through(has_header ? first.end : 0);
  return columns;
}

/// Calls `visit` with the column and the text of each field that is not NULL, and gives the rows.
std::uint64_t for_each_field(const load_files& files, const std::vector<column_definition>& columns,
                             std::uint64_t most_rows,
                             const std::function<void(std::size_t, std::string_view)>& visit) {
  std::uint64_t rows = 0;
  chunk_reader reader(files, columns, mebibyte);
  for (auto chunk = reader.next(); chunk; chunk = rows < most_rows ? reader.next() : std::nullopt) {
    const text_format& format = *chunk->format;
    for (record_scanner scanner(chunk->text.view, format.cut, true); scanner.next_block();) {
      for (const auto& record : scanner.records()) {
        // The load itself reports a record of the wrong shape.
        if (record.fault != quote_fault::none || record.field_count - format.field_count > 1 ||
            scanner.is_empty_row(record)) {
          continue;
        }
        ++rows;
        for (std::size_t i = 0; i < columns.size(); ++i) {
          if (format.sources[i].field == column_source::absent) continue;
          const field_span& field = scanner.fields_of(record)[format.sources[i].field];
          if (field.quoted || scanner.raw_text(field) != format.null_token) visit(i, scanner.raw_text(field));
        }
      }
    }
  }
  return rows;
}

decimal_mark evident_mark(const load_files& files, const std::vector<column_definition>& columns) {
  constexpr std::uint64_t sampled_rows = 10'000;
  std::vector<std::set<decimal_mark>> marks(columns.size());
  std::vector<bool> is_text(columns.size());
  for_each_field(files, columns, sampled_rows, [&](std::size_t i, std::string_view field) {
    const decimal_mark mark = evident_decimal_mark(field);
    value ignored;
    is_text[i] = is_text[i] ||
                 (!trim(field).empty() && read_field(field, sql_type::of(type_id::float_), {.decimals = mark},
                                                     ignored) == text_fault::malformed);
    if (mark != decimal_mark::unknown) marks[i].insert(mark);
  });
  std::set<decimal_mark> all;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!is_text[i]) all.merge(marks[i]);
  }
  return all.size() == 1 ? *all.begin() : decimal_mark::unknown;
}

date_order agreed_order(const std::vector<column_guess>& guesses,
                        const std::vector<column_definition>& columns) {
  std::set<date_order> possible{date_order::mdy, date_order::dmy, date_order::ymd};
  const std::string* doubtful = nullptr;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto orders = guesses[i].date_orders();
    if (orders.empty() || !columns[i].type.is_temporal()) continue;
    doubtful = &columns[i].name;
    std::erase_if(possible, [&](date_order order) { return !orders.contains(order); });
  }
  if (doubtful == nullptr) return date_order::unknown;
  if (possible.size() == 1) return *possible.begin();
  fail(errc::bad_file,
       "The values of the column {} could be more than one date. Give the order with --date-order dmy, mdy "
       "or ymd.",
       printable(*doubtful));
}

}  // namespace

std::string infer_table(load_files& files, std::uint32_t distributions) {
  load_files reading = files;
  std::vector<column_definition> columns;
  bool is_parquet = false;
  about_file(files.paths[0], [&] {
    is_parquet = files.is_parquet(0);
    columns =
        is_parquet ? files.open_parquet(files.paths[0], *files.progress).columns : text_columns(reading);
  });
  spelling& values = reading.options.values;
  if (!is_parquet && values.decimals == decimal_mark::unknown) {
    values.decimals = evident_mark(reading, columns);
  }
  std::vector guesses(columns.size(), column_guess(distributions));
  const std::uint64_t rows =
      for_each_field(reading, columns, ~std::uint64_t{0},
                     [&](std::size_t i, std::string_view field) { guesses[i].add(field, values.decimals); });

  std::vector<std::string> declarations;
  std::string distribution;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    sql_type& type = columns[i].type;
    if (!is_parquet || type.is_text()) {
      type = is_parquet ? guesses[i].text_type() : guesses[i].type(columns[i].name);
    }
    declarations.push_back(fmt::format("  {} {}", bracketed(columns[i].name), type.name()));
    if (distribution.empty() && type.is_integer() && guesses[i].spreads_evenly(rows)) {
      distribution = fmt::format("HASH({})", bracketed(columns[i].name));
    }
  }
  if (!is_parquet && values.dates == date_order::unknown) values.dates = agreed_order(guesses, columns);
  files.options = reading.options;
  files.progress->bytes = 0;
  return fmt::format("(\n{}\n) WITH (DISTRIBUTION = {})", join(declarations, ",\n"),
                     distribution.empty() ? "ROUND_ROBIN" : distribution);
}

}  // namespace sixty
