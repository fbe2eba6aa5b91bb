#include "actors/lib/text/infer_table.hpp"

#include <algorithm>

#include "actors/lib/text/column_guess.hpp"
#include "actors/lib/text/guess_layout.hpp"
#include "actors/lib/text/header_guess.hpp"
#include "actors/lib/text/parquet_columns.hpp"
#include "actors/lib/text/totals_line.hpp"
#include "actors/lib/text/written_numbers.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

using row_visitor = std::function<bool(const sampled_record&, const file_chunk&)>;

/// Of the values that already have their types, only integers are spelt, since no guess needs the others.
bool for_each_block_row(const file_chunk& chunk, const std::vector<column_definition>& columns,
                        const row_visitor& visit) {
  const text_format& format = *chunk.format;
  sampled_record record{.fields = std::vector<std::string>(format.field_count), .line = chunk.start.line};
  for (std::string_view rest = chunk.text.view; !rest.empty();) {
    const field_block block = take_field_block(rest, format, columns);
    for (std::size_t row = 0; row < block.rows; ++row, ++record.line) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const std::int32_t field = format.sources[i].field;
        if (field == column_source::absent || !(block.columns[i].is_spelt || columns[i].type.is_integer()))
          continue;
        record.fields[field] = block.columns[i].spelt_at(row, columns[i].type).value_or("");
      }
      record.last_line = record.line;
      if (!visit(record, chunk)) return false;
    }
  }
  return true;
}

/// Calls `visit` with each record of the right shape and its chunk, until that gives false. The load itself
/// reports the others.
void for_each_row(const load_files& files, const std::vector<column_definition>& columns,
                  const row_visitor& visit) {
  bool goes_on = true;
  chunk_reader reader(files, columns, mebibyte);
  while (const auto chunk = goes_on ? reader.next() : std::nullopt) {
    if (chunk->form == chunk_form::field_blocks) {
      goes_on = for_each_block_row(*chunk, columns, visit);
      continue;
    }
    for_each_record({chunk->text.view, true, chunk->start.line}, chunk->format->cut,
                    [&](const sampled_record& record) {
                      if (record.is_sound && record.has_fields(chunk->format->field_count))
                        goes_on = visit(record, *chunk);
                      return goes_on;
                    });
  }
}

/// Nothing for NULL.
std::optional<std::string_view> field_of(const sampled_record& record, const text_format& format,
                                         std::size_t column) {
  if (format.sources[column].field == column_source::absent) return std::nullopt;
  const std::string& field = record.fields[format.sources[column].field];
  if (field == format.null_token) return std::nullopt;
  return field;
}

/// Sets the decimal mark, and says whether a thousands separator would leave doubt.
bool find_decimal_mark(load_files& files, const std::vector<column_definition>& columns) {
  std::int64_t rows_left = 10'000;
  std::vector<mark_evidence> marks(columns.size());
  std::vector<bool> is_text(columns.size());
  const auto of_all_numbers = [&] {
    mark_evidence all;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!is_text[i]) all.merge(marks[i]);
    }
    return all;
  };
  for_each_row(files, columns, [&](const sampled_record& record, const file_chunk& chunk) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string_view field = trim(field_of(record, *chunk.format, i).value_or(""));
      if (is_text[i] || field.empty()) continue;
      const std::string number = undressed(field).text;
      value ignored;
      is_text[i] = values::read_field(number, sql_type::of(type_id::float_),
                                      {.decimals = values::evident_decimal_mark(number)},
                                      ignored) == values::text_fault::malformed;
      marks[i].add(field, record.line);
    }
    return --rows_left > 0 || of_all_numbers().is_slight(chunk.format->cut.delimiter);
  });
  text_format found{.cut = {files.options.delimiter.value_or("")}};
  of_all_numbers().settle(found);
  files.options.values.decimals = found.values.decimals;
  return found.doubts_thousands;
}

bool repeats_header(const sampled_record& record, const text_format& format,
                    const std::vector<column_definition>& columns) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (trim(field_of(record, format, i).value_or("")) != columns[i].name) return false;
  }
  return columns.size() > 1;
}

/// Shows every field to its column's guess, and gives the rows. With `checks_lines`, it throws for a line of
/// totals or a second header.
std::uint64_t read_all(const load_files& files, const std::vector<column_definition>& columns,
                       bool checks_lines, bool user_skips, std::vector<column_guess>& guesses) {
  bool has_types = false;
  std::uint64_t rows = 0;
  std::size_t file = 0;
  std::optional<totals_finder> totals;
  const auto end_file = [&] {
    if (totals) about_file(files.paths[file], [&] { totals->check_any(); });
    totals.reset();
  };
  for_each_row(files, columns, [&](const sampled_record& record, const file_chunk& chunk) {
    if (chunk.start.file != file) end_file();
    file = chunk.start.file;
    // Under a header that the user has skipped, it may be a row of text like any other.
    if (checks_lines && (has_types || !user_skips) && repeats_header(record, *chunk.format, columns)) {
      about_file(files.paths[file], [&] { fail_repeated_header(record, "give --skip-last 0"); });
    }
    if (rows == 0) has_types = has_typed_field(record);
    if (checks_lines && !totals) totals.emplace(*chunk.format, true);
    if (totals) totals->add(record);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (const auto field = field_of(record, *chunk.format, i))
        guesses[i].add(*field, files.options.values.decimals);
    }
    ++rows;
    return true;
  });
  end_file();
  return rows;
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
    if (!is_parquet) columns = text_columns(reading);
  });
  if (is_parquet) columns = parquet_columns(files);
  spelling& values = reading.options.values;
  // Every line is looked at here, so the loader need not look at the last.
  const bool checks_lines = !is_parquet && !reading.options.skip_last;
  if (checks_lines) reading.options.skip_last = 0;
  const bool doubts_thousands =
      !is_parquet && values.decimals == decimal_mark::unknown && find_decimal_mark(reading, columns);
  std::vector guesses(columns.size(), column_guess(distributions));
  const std::uint64_t rows =
      read_all(reading, columns, checks_lines, files.options.skip.has_value(), guesses);

  std::vector<std::string> declarations;
  std::string distribution;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    sql_type& type = columns[i].type;
    if (!is_parquet || type.is_text()) {
      type = is_parquet ? guesses[i].text_type() : guesses[i].type(columns[i].name, doubts_thousands);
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

}  // namespace sixty::text
