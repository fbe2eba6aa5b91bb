#include "actors/lib/text/chunk_converter.hpp"

#include <algorithm>
#include <map>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

/// Rows that are this much larger than their least text are converted a few at a time, since a block of short
/// lines could otherwise grow a thousandfold.
constexpr std::size_t most_growth = 64;

/// A batch ends at about this many, so that they need little memory however many are tolerated.
constexpr std::size_t rejects_in_a_batch = 1000;

/// A table of one column keeps blank lines as rows, so a grid suits even that.
std::size_t grid_width(const text_format& format, const std::vector<column_definition>& columns,
                       bool has_one_column) {
  if (least_row_size(columns) > most_growth * std::max<std::size_t>(format.field_count, 16)) return 0;
  return has_one_column && format.cut.widths.empty() ? format.field_count : grid_width_of(format);
}

void check_format(const text_format& format, const std::vector<column_definition>& columns) {
  bool sound = is_sound(format.cut) && format.field_count > 0 &&
               format.field_count < record_scanner::max_fields && format.sources.size() == columns.size();
  for (std::size_t i = 0; sound && i < columns.size(); ++i) {
    const auto& [field, fallback, dates] = format.sources[i];
    sound = field == column_source::absent ? columns[i].nullable || fallback
                                           : field >= 0 && std::cmp_less(field, format.field_count);
  }
  if (!sound) fail(errc::bad_message, "A chunk's format does not describe the table's columns.");
}

}  // namespace

chunk_converter::chunk_converter(std::string_view text, std::uint64_t first_line, const text_format& format,
                                 const std::vector<column_definition>& columns, std::uint64_t tolerance,
                                 chunk_form form, bool has_all_columns)
    : text_(text),
      form_(form),
      format_(format),
      columns_(columns),
      has_one_column_(has_all_columns && columns.size() == 1),
      scanner_(text, format.cut, true, grid_width(format, columns, has_one_column_)),
      least_row_size_(least_row_size(columns)),
      tolerance_(tolerance),
      counted_(0, first_line) {
  check_format(format, columns);
}

std::optional<batch> chunk_converter::next_batch(std::size_t size) {
  converters_.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    converters_.emplace_back(columns_[i], format_.sources[i], format_);
  }
  const std::size_t start = consumed();
  for (bool first = true; !at_end() && (first || built_size() < size) && rejects_.size() < rejects_in_a_batch;
       first = false) {
    convert_next();
    if (const std::size_t block_size = consumed() - start; first && block_size > 0 && built_size() > 0) {
      reserve(std::min((text_.size() - start) / block_size, size / built_size()), block_size);
    }
  }
  if (has_given_up_ || converters_[0].built().rows() == rejected_rows_.size()) {
    rejected_rows_.clear();
    return std::nullopt;
  }
  std::vector<column_builder> built;
  built.reserve(converters_.size());
  for (auto& converter : converters_) built.push_back(std::move(converter.built()));
  return without_rejects(finish_batch(std::move(built)));
}

void chunk_converter::convert_next() {
  if (form_ == chunk_form::field_blocks) return convert_block();
  if (next_record_ == scanner_.records().size()) {
    scanner_.next_block();
    next_record_ = 0;
  }
  if (scanner_.grid().rows > 0)
    return scanner_.grid().has_quotes ? convert_grid<true>() : convert_grid<false>();
  convert_records();
}

batch chunk_converter::without_rejects(const batch& rows) {
  const auto rejected = std::exchange(rejected_rows_, {});
  if (rejected.empty()) return rows;
  std::vector<std::uint32_t> kept;
  for (std::uint32_t row = 0; row < rows.rows; ++row) {
    if (!std::ranges::binary_search(rejected, row)) kept.push_back(row);
  }
  return select_rows(rows, kept);
}

std::vector<bad_row> chunk_converter::take_rejects() {
  std::ranges::sort(rejects_, {}, &bad_row::line);
  return std::exchange(rejects_, {});
}

void chunk_converter::reserve(std::size_t blocks, std::size_t block_size) {
  if (blocks < 2) return;
  const std::size_t generous = blocks + blocks / 8 + 2;
  for (auto& converter : converters_) {
    column_builder& built = converter.built();
    built.values.reserve(built.values.size() * generous);
    if (built.held == layout::bytes) {
      built.text.reserve(built.text.size() * generous + 2 * block_size);
    }
  }
}

std::size_t chunk_converter::built_size() {
  std::size_t size = 0;
  for (auto& converter : converters_) size += converter.built().values.size() + converter.built().text.size();
  return size;
}

template <class FieldsOf, class StartOf>
void chunk_converter::convert_columns(std::size_t rows, const FieldsOf& fields_of, const StartOf& start_of) {
  const bool all_utf8 = scanner_.is_ascii() || is_long_utf8(scanner_.block());
  const std::size_t first_row = converters_[0].built().rows();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (const std::int32_t field = format_.sources[i].field; field == column_source::absent) {
      converters_[i].append_absent(rows);
    } else {
      converters_[i].append(fields_of(field), all_utf8, scanner_.is_ascii(), scanner_.block().size());
    }
  }
  reject_bad_rows(
      first_row, [&](std::size_t column) { return fields_of(format_.sources[column].field); },
      [&](std::size_t row) { return line_at(start_of(row)); });
}

template <class FieldsOf, class LineOf>
void chunk_converter::reject_bad_rows(std::size_t first_row, const FieldsOf& fields_of,
                                      const LineOf& line_of) {
  std::map<std::size_t, bad_row> bad;
  for (auto& converter : converters_) {
    for (const std::size_t row : converter.take_bad_rows()) bad.try_emplace(row);
  }
  if (bad.empty()) return;
  if (bad.size() - 1 > tolerance_) bad.erase(std::next(bad.begin(), tolerance_ + 1), bad.end());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::int32_t field = format_.sources[i].field;
    if (field == column_source::absent) {
      for (auto& [row, found] : bad) found.cells.push_back(format_.sources[i].fallback);
      continue;
    }
    const auto fields = fields_of(i);
    for (auto& [row, found] : bad) {
      found.cells.push_back(converters_[i].respelt(fields[row]));
      auto fault = found.field == 0 || std::cmp_less(field + 1, found.field)
                       ? converters_[i].fault_of(fields[row])
                       : std::nullopt;
      if (fault) {
        found.field = field + 1;
        found.column = columns_[i].name;
        found.problem = fault->problem;
        found.advice = fault->advice;
        if (form_ == chunk_form::field_blocks && !is_utf8(fields[row].text)) {
          found.advice = "Correct the value, or make the column varbinary.";
        }
      }
    }
  }
  for (auto& [row, found] : bad) {
    rejected_rows_.push_back(first_row + row);
    reject(line_of(row), std::move(found));
  }
}

void chunk_converter::convert_block() {
  std::string_view rest = text_.substr(blocks_consumed_);
  const field_block block = take_field_block(rest, format_, columns_);
  blocks_consumed_ = text_.size() - rest.size();
  std::vector<field_text> fields(block.rows);
  std::vector<std::string> spelt;
  // Values are spelt only to show a bad row.
  const auto fields_of = [&](std::size_t column) {
    const field_column& given = block.columns[column];
    spelt.resize(given.is_spelt ? 0 : block.rows);
    for (std::size_t row = 0; row < spelt.size(); ++row) {
      spelt[row] = given.spelt_at(row, columns_[column].type).value_or("");
    }
    for (std::size_t row = 0; row < block.rows; ++row) {
      fields[row] = field_of(given.is_spelt ? given.fields.bytes_at(row) : spelt[row],
                             given.fields.is_null(row), given.is_bare);
    }
    return std::span<const field_text>(fields);
  };
  const std::size_t first_row = converters_[0].built().rows();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const auto& [is_spelt, given, is_bare] = block.columns[i];
    if (format_.sources[i].field == column_source::absent) {
      converters_[i].append_absent(block.rows);
    } else if (is_spelt) {
      converters_[i].append_spelt(given, block.rows, is_bare);
    } else {
      converters_[i].append_values(given, block.rows);
    }
  }
  const std::uint64_t first_line = std::exchange(counted_.second, counted_.second + block.rows);
  reject_bad_rows(first_row, fields_of, [&](std::size_t row) { return first_line + row; });
}

template <bool HasQuotes>
void chunk_converter::convert_grid() {
  const record_grid& grid = scanner_.grid();
  convert_columns(
      grid.rows, [&](std::size_t field) { return grid_fields<HasQuotes>(grid, field); },
      [&](std::size_t row) { return grid.start_of(row); });
}

void chunk_converter::convert_records() {
  const std::size_t most_rows = std::max<std::size_t>(mebibyte / least_row_size_, 1);
  const bool tells_empty_rows = !has_one_column_ && format_.values.rules == loader_rules::sixty;
  std::vector<const record_span*> rows;
  while (next_record_ < scanner_.records().size() && rows.size() < most_rows) {
    const record_span& record = scanner_.records()[next_record_++];
    if (!has_one_column_ && scanner_.is_blank(record)) continue;
    const bool is_empty = tells_empty_rows && scanner_.is_empty_row(record);
    if (is_empty && (format_.skips_empty_rows || record.field_count < format_.field_count)) {
      ++empty_rows_;
    } else if (check_shape(record)) {
      if (is_empty) ++null_rows_;
      rows.push_back(&record);
    } else if (has_given_up_) {
      break;
    }
  }
  std::vector<field_text> fields;
  convert_columns(
      rows.size(),
      [&](std::size_t field) {
        scanner_.gather(rows, field, fields);
        return std::span<const field_text>(fields);
      },
      [&](std::size_t row) { return rows[row]->begin; });
}

bool chunk_converter::check_shape(const record_span& record) {
  const std::string_view text = scanner_.block().substr(record.begin, record.end - record.begin);
  if (record.fault != quote_fault::none) {
    const bool is_unclosed = record.fault == quote_fault::never_closed;
    reject_shape(record, {.field = record.faulty_field,
                          .problem = is_unclosed ? "a quote is never closed" : "text follows a closing quote",
                          .advice = advice_on_shape(record),
                          .is_fatal = is_unclosed || count_lines(text, format_.cut) > 0});
    return false;
  }
  if (record.field_count == format_.field_count) return true;
  const field_span& last = scanner_.fields_of(record).back();
  if (record.field_count == format_.field_count + 1 && last.begin == last.end && !last.quoted) return true;
  reject_shape(record, {.problem = fmt::format("{} has {}, not {}",
                                               quoted_excerpt(text.substr(0, text.find_first_of("\r\n"))),
                                               counted(record.field_count, "field"), format_.field_count),
                        .advice = advice_on_shape(record)});
  return false;
}

std::string chunk_converter::advice_on_shape(const record_span& record) const {
  const auto rules = static_cast<std::size_t>(format_.values.rules);
  const std::string_view text = scanner_.block().substr(record.begin, record.end - record.begin);
  if (record.fault != quote_fault::none) {
    const std::string mend = "Put the field in quotes, and double each quote inside it.";
    if (format_.values.rules == loader_rules::sixty && format_.cut.escape.empty() &&
        text.find('\\' + format_.cut.quote) != std::string_view::npos) {
      return mend + " If a backslash escapes quotes, as in Spark's files, give --escape backslash.";
    }
    constexpr std::array unquoting{"give --quote none", "leave out -s", "give FIELDQUOTE = ''"};
    return fmt::format("{} If quotes are only data in this file, {}.", mend, unquoting.at(rules));
  }
  if (!format_.cut.widths.empty()) return "Correct the line, or the widths.";
  if (format_.cut.row_end == "\r\n" && text.find('\n') != std::string_view::npos) {
    return fmt::format("Rows were taken to end in CR LF. If some end in LF alone, give {}.",
                       format_.values.rules == loader_rules::dwloader ? "-r 0x0a" : "ROWTERMINATOR = '0x0A'");
  }
  constexpr std::array flags{"--delimiter", "-t", "FIELDTERMINATOR"};
  return fmt::format("Correct the line, or name the delimiter with {}. It was taken to be {}.{}",
                     flags.at(rules), quoted_excerpt(format_.cut.delimiter),
                     format_.values.rules == loader_rules::sixty && record.field_count == 1
                         ? " --skip N leaves out a file's first lines, and --skip-last N its last."
                         : "");
}

void chunk_converter::reject_shape(const record_span& record, bad_row row) {
  // Where the fields cannot be trusted, the line is kept whole.
  if (record.fault != quote_fault::none || record.field_count > record_scanner::max_fields) {
    row.cells.emplace_back(
        scanner_.block().substr(record.begin, row.is_fatal ? 0 : record.end - record.begin));
  } else {
    for (const auto& field : scanner_.fields_of(record)) {
      row.cells.push_back(field.begin == field.end && !field.quoted ? std::nullopt
                                                                    : std::optional(scanner_.text_of(field)));
    }
  }
  // It must not pass for a row when the rejects are loaded, though the file had fewer fields than the table
  // has columns.
  if (row.cells.size() == columns_.size()) row.cells.resize(columns_.size() + 2);
  reject(line_at(record.begin), std::move(row));
}

std::uint64_t chunk_converter::line_at(std::size_t offset_in_block) {
  auto& [offset, line] = counted_;
  const std::size_t block_start = scanner_.block().data() - text_.data();
  line += count_lines(text_.substr(offset, block_start - offset), format_.cut);
  offset = block_start;
  return line + scanner_.lines_before(offset_in_block);
}

void chunk_converter::reject(std::uint64_t line, bad_row row) {
  row.line = line;
  has_given_up_ |= row.is_fatal || tolerance_ == 0;
  tolerance_ -= tolerance_ > 0 ? 1 : 0;
  rejects_.push_back(std::move(row));
}

}  // namespace sixty::text
