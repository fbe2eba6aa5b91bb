#include "actors/lib/text/infer_table.hpp"

#include <algorithm>
#include <future>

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

/// Calls `visit` with each record of the right shape and its chunk, until that gives false. The load itself
/// reports the others.
void for_each_row(const load_files& files, const std::vector<column_definition>& columns,
                  const std::function<bool(const sampled_record&, const file_chunk&)>& visit) {
  bool goes_on = true;
  chunk_reader reader(files, columns, mebibyte);
  while (const auto chunk = goes_on ? reader.next() : std::nullopt) {
    if (chunk->form != chunk_form::records) continue;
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
      if (is_text[i] || std::ranges::all_of(field, is_digit)) continue;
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

/// Throws for a line of totals or a second header.
class line_checker {
 public:
  line_checker(const load_files& files, const std::vector<column_definition>& columns, bool user_skips)
      : files_(files), columns_(columns), user_skips_(user_skips) {}

  void add(const file_chunk& chunk) {
    if (chunk.start.file != file_) end_file();
    file_ = chunk.start.file;
    if (chunk.form != chunk_form::records) return;
    if (!totals_) totals_.emplace(*chunk.format, true);
    for (row_blocks block(chunk.text.view, chunk.start.line, *chunk.format); block.next();) {
      check_for_header(block, *chunk.format);
      totals_->add(block);
    }
  }

  void end_file() {
    if (totals_) about_file(files_.inputs[file_].name, [&] { totals_->check_any(); });
    totals_.reset();
  }

 private:
  void check_for_header(row_blocks& block, const text_format& format) {
    if (!has_types_) has_types_ = has_typed_field(block.record(0));
    const std::int32_t first = format.sources[0].field;
    // Under a header that the user has skipped, it may be a row of text like any other.
    if ((user_skips_ && !*has_types_) || first == column_source::absent) return;
    const std::string& name = columns_[0].name;
    const auto fields = block.fields(first);
    for (std::size_t row = 0; row < fields.size(); ++row) {
      if (std::ranges::search(fields[row].text, name).size() != name.size()) continue;
      if (trim(fields[row].text) != name || !repeats_header(block.record(row), format, columns_)) continue;
      about_file(files_.inputs[file_].name,
                 [&] { fail_repeated_header(block.record(row), "give --skip-last 0"); });
    }
  }

  const load_files& files_;
  const std::vector<column_definition>& columns_;
  bool user_skips_;
  /// Of the first row.
  std::optional<bool> has_types_;
  std::size_t file_ = 0;
  std::optional<totals_finder> totals_;
};

std::uint64_t guess_from_records(const file_chunk& chunk, decimal_mark mark,
                                 std::vector<column_guess>& guesses) {
  const text_format& format = *chunk.format;
  std::uint64_t rows = 0;
  for (row_blocks block(chunk.text.view, chunk.start.line, format); block.next(); rows += block.rows()) {
    for (std::size_t i = 0; i < guesses.size(); ++i) {
      if (format.sources[i].field == column_source::absent) continue;
      guesses[i].add(block.fields(format.sources[i].field), format.null_token, mark, block.is_ascii());
    }
  }
  return rows;
}

/// Of the values that already have their types, only integers are of use to a guess.
std::uint64_t guess_from_blocks(const file_chunk& chunk, const std::vector<column_definition>& columns,
                                decimal_mark mark, std::vector<column_guess>& guesses) {
  std::uint64_t rows = 0;
  std::vector<field_text> texts;
  for (std::string_view rest = chunk.text.view; !rest.empty();) {
    const field_block block = take_field_block(rest, *chunk.format, columns);
    rows += block.rows;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto& [is_spelt, given, is_bare] = block.columns[i];
      if (chunk.format->sources[i].field == column_source::absent) continue;
      if (!is_spelt && !columns[i].type.is_integer()) continue;
      texts.clear();
      value number;
      for (std::size_t row = 0; row < block.rows; ++row) {
        if (given.is_null(row)) continue;
        if (is_spelt) {
          texts.push_back({given.bytes_at(row)});
        } else {
          load_value(given.held, given.values.data(), row, number);
          guesses[i].add_integer(static_cast<std::int64_t>(number.exact));
        }
      }
      guesses[i].add(texts, std::nullopt, mark, is_ascii(given.text));
    }
  }
  return rows;
}

/// Shows every field to its column's guess, and gives the rows. Another thread checks the lines meanwhile, if
/// there is a checker.
std::uint64_t read_all(const load_files& files, const std::vector<column_definition>& columns,
                       line_checker* checker, std::vector<column_guess>& guesses) {
  const decimal_mark mark = files.options.values.decimals;
  std::uint64_t rows = 0;
  chunk_reader reader(files, columns, mebibyte);
  std::future<void> checked;
  while (const auto chunk = reader.next()) {
    if (checked.valid()) checked.get();
    if (checker != nullptr) checked = std::async(std::launch::async, [=] { checker->add(*chunk); });
    rows += chunk->form == chunk_form::records ? guess_from_records(*chunk, mark, guesses)
                                               : guess_from_blocks(*chunk, columns, mark, guesses);
  }
  if (checked.valid()) checked.get();
  if (checker != nullptr) checker->end_file();
  return rows;
}

/// Declares the columns that only the names of the files' folders have.
void declare_folder_columns(const load_files& files, std::vector<column_definition> columns,
                            std::vector<std::string>& declarations) {
  const std::size_t own = columns.size();
  std::vector<column_guess> guesses;
  for (const input_file& input : files.inputs) {
    for (const auto& [name, spelt] : folder_values_of(input.name)) {
      const auto is_named = [&](const column_definition& each) { return same_name(each.name, name); };
      const std::size_t position = std::ranges::find_if(columns, is_named) - columns.begin();
      if (position == columns.size()) {
        columns.push_back({.name = name});
        guesses.emplace_back(1);
      }
      if (position >= own && spelt) guesses[position - own].add(*spelt, decimal_mark::point);
    }
  }
  for (std::size_t i = 0; i < guesses.size(); ++i) {
    const std::string& name = columns[own + i].name;
    const sql_type type =
        guesses[i].date_orders().empty() ? guesses[i].type(name, false) : guesses[i].text_type();
    declarations.push_back(fmt::format("  {} {}", bracketed(name), type.name()));
  }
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
  about_file(files.inputs[0].name, [&] {
    is_parquet = files.is_parquet(0, files.open(0));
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
  line_checker checker(reading, columns, files.options.skip.has_value());
  const std::uint64_t rows = read_all(reading, columns, checks_lines ? &checker : nullptr, guesses);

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
  if (values.rules == loader_rules::sixty) declare_folder_columns(files, columns, declarations);
  if (!is_parquet && values.dates == date_order::unknown) values.dates = agreed_order(guesses, columns);
  files.options = reading.options;
  files.progress->bytes = 0;
  return fmt::format("(\n{}\n) WITH (DISTRIBUTION = {})", join(declarations, ",\n"),
                     distribution.empty() ? "ROUND_ROBIN" : distribution);
}

}  // namespace sixty::text
