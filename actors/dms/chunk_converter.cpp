#include "actors/dms/chunk_converter.hpp"

#include <algorithm>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// Rows this wide are converted a few at a time, since a block of short lines could otherwise grow a
/// thousandfold.
constexpr std::size_t wide_row_size = 1024;

std::size_t least_row_size(const std::vector<column_definition>& columns) {
  std::size_t size = 0;
  for (const auto& [id, name, type, nullable, collation] : columns) {
    size += width_of(type.held_as()) + (type.is_padded() ? type.length : 0);
  }
  return size;
}

/// With one field, a grid could not tell a blank line, which only a one-column table keeps, from a row.
bool suits_grid(const text_format& format, const std::vector<column_definition>& columns) {
  return least_row_size(columns) < wide_row_size && (format.field_count > 1 || columns.size() == 1);
}

void check_format(const text_format& format, const std::vector<column_definition>& columns) {
  bool sound = !format.cut.delimiter.empty() &&
               format.cut.delimiter.find_first_of("\"\r\n") == std::string::npos &&
               (format.cut.line_end == '\n' || format.cut.line_end == '\r') && format.field_count > 0 &&
               format.field_count <= columns.size() && format.field_of_column.size() == columns.size();
  for (std::size_t i = 0; sound && i < columns.size(); ++i) {
    const std::int32_t field = format.field_of_column[i];
    sound = field == text_format::absent ? columns[i].nullable
                                         : field >= 0 && std::cmp_less(field, format.field_count);
  }
  if (!sound) fail(errc::bad_message, "A chunk's format does not describe the table's columns.");
}

}  // namespace

chunk_converter::chunk_converter(std::string_view text, std::uint64_t first_line, const text_format& format,
                                 const std::vector<column_definition>& columns)
    : text_(text),
      first_line_(first_line),
      format_(format),
      columns_(columns),
      scanner_(text, format.cut, true, suits_grid(format, columns) ? format.field_count : 0),
      least_row_size_(least_row_size(columns)) {
  check_format(format, columns);
}

std::optional<batch> chunk_converter::next_batch(std::size_t size) {
  converters_.clear();
  for (const auto& column : columns_) converters_.emplace_back(column, format_);
  const std::size_t start = scanner_.consumed();
  for (bool first = true; !bad_ && !at_end() && built_size() < size; first = false) {
    if (next_record_ == scanner_.records().size()) {
      scanner_.next_block();
      next_record_ = 0;
    }
    if (scanner_.grid().rows > 0) {
      convert_grid();
    } else {
      convert_records();
    }
    if (first && scanner_.consumed() > start && built_size() > 0) {
      reserve(std::min((text_.size() - start) / (scanner_.consumed() - start), size / built_size()));
    }
  }
  if (bad_ || converters_[0].built().rows() == 0) return std::nullopt;
  std::vector<column_builder> built;
  built.reserve(converters_.size());
  for (auto& converter : converters_) built.push_back(std::move(converter.built()));
  return finish_batch(std::move(built));
}

void chunk_converter::reserve(std::size_t blocks) {
  if (blocks < 2) return;
  const std::size_t generous = blocks + blocks / 8 + 2;
  for (auto& converter : converters_) {
    column_builder& built = converter.built();
    built.values.reserve(built.values.size() * generous);
    if (built.held == layout::bytes) {
      built.text.reserve(built.text.size() * generous + 2 * scanner_.block().size());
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
  const bool all_utf8 = scanner_.is_ascii() || is_utf8(scanner_.block());
  std::optional<bad_field> first_bad;
  std::int32_t bad_field_number = 0;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::int32_t field = format_.field_of_column[i];
    if (field == text_format::absent) {
      converters_[i].append_nulls(rows);
      continue;
    }
    const auto [fields, text_size] = fields_of(field);
    auto bad = converters_[i].append(fields, all_utf8, scanner_.is_ascii(), text_size);
    if (bad && (!first_bad || std::pair(bad->row, field) < std::pair(first_bad->row, bad_field_number))) {
      bad->problem += fmt::format(" (column {})", printable(columns_[i].name));
      first_bad = std::move(bad);
      bad_field_number = field;
    }
  }
  if (first_bad) {
    reject(start_of(first_bad->row), bad_field_number + 1, first_bad->problem, first_bad->advice);
  }
}

void chunk_converter::convert_grid() {
  const record_grid& grid = scanner_.grid();
  const std::string_view block = scanner_.block();
  convert_columns(
      grid.rows,
      [&](std::size_t field) {
        return std::pair(grid_fields{block.data(), {grid.ends + field, grid.stride, grid.rows}},
                         block.size());
      },
      [&](std::size_t row) { return (grid.ends + row * grid.stride)[-1] + 1; });
}

void chunk_converter::convert_records() {
  const std::size_t most_rows = std::max<std::size_t>(mebibyte / least_row_size_, 1);
  std::vector<const record_span*> rows;
  while (next_record_ < scanner_.records().size() && rows.size() < most_rows) {
    const record_span& record = scanner_.records()[next_record_++];
    if (columns_.size() > 1 && scanner_.is_blank(record)) continue;
    if (!check_shape(record)) break;
    rows.push_back(&record);
  }

  // An earlier row's bad value, found here, takes the place of a later record's bad shape.
  std::vector<field_text> fields(rows.size());
  byte_buffer unquoted;
  convert_columns(
      rows.size(),
      [&](std::size_t field) {
        std::size_t text_size = 0;
        unquoted.resize(0);
        for (std::size_t row = 0; row < rows.size(); ++row) {
          const field_span& span = scanner_.fields_of(*rows[row])[field];
          fields[row] = {scanner_.raw_text(span), span.quoted};
          if (span.has_doubled_quotes) {
            unquoted.reserve(scanner_.block().size());
            const std::size_t start = unquoted.size();
            unquoted.append(scanner_.text_of(span));
            fields[row].text = unquoted.view().substr(start);
          }
          text_size += fields[row].text.size();
        }
        return std::pair(std::span<const field_text>(fields), text_size);
      },
      [&](std::size_t row) { return rows[row]->begin; });
}

bool chunk_converter::check_shape(const record_span& record) {
  if (record.fault != quote_fault::none) {
    reject(record.begin, record.faulty_field,
           record.fault == quote_fault::never_closed ? "a quote is never closed"
                                                     : "text follows a closing quote",
           "Put the field in quotes, and double each quote inside it.");
    return false;
  }
  if (record.field_count == format_.field_count) return true;
  const field_span& last = scanner_.fields_of(record).back();
  if (record.field_count == format_.field_count + 1 && last.begin == last.end && !last.quoted) return true;
  const std::string_view rest = scanner_.block().substr(record.begin);
  reject(record.begin, 0,
         fmt::format("{} has {}, not {}", quoted_excerpt(rest.substr(0, rest.find_first_of("\r\n"))),
                     counted(record.field_count, "field"), format_.field_count),
         fmt::format("Correct the line, or name the delimiter with --delimiter. It was taken to be {}.",
                     quoted_excerpt(format_.cut.delimiter)));
  return false;
}

void chunk_converter::reject(std::size_t offset_in_block, std::uint32_t field, std::string problem,
                             std::string advice) {
  const std::size_t offset = scanner_.block().data() - text_.data() + offset_in_block;
  bad_ = {first_line_ + count_byte(text_.substr(0, offset), format_.cut.line_end), field, std::move(problem),
          std::move(advice)};
}

}  // namespace sixty
