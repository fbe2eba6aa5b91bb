#include "actors/lib/text/parquet_source.hpp"

#include <algorithm>

#include "actors/lib/text/declared_format.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/words.hpp"
#include "messages/types/names.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

std::vector<std::string> names_of(const std::vector<column_definition>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& column : columns) names.push_back(column.name);
  return names;
}

}  // namespace

std::shared_ptr<const parquet::footer> footer_of(const os::readable_ptr& opened) {
  if (!opened)
    fail(errc::bad_file, "Parquet can be read only from a file of its own. Save it to one, and load that.");
  return std::make_shared<const parquet::footer>(parquet::read_footer(*opened));
}

std::string name_in_table(const parquet::file_column& column) {
  return std::string(trim(replace_all(column.name, "\n", " ")));
}

parquet_source::parquet_source(const load_files& files, os::readable_ptr opened,
                               const std::shared_ptr<const parquet::footer>& read,
                               parquet::group_range groups)
    : reader_(std::move(opened), read, groups),
      options_(files.options),
      progress_(*files.progress),
      window_(files.window) {}

parquet_source::parquet_source(const load_files& files, std::size_t file, const os::readable_ptr& opened)
    : parquet_source(files, files.inputs[file], opened, footer_of(opened)) {}

parquet_source::parquet_source(const load_files& files, const input_file& input,
                               const os::readable_ptr& opened,
                               const std::shared_ptr<const parquet::footer>& read)
    : parquet_source(files, opened, read,
                     input.piece
                         ? parquet::groups_within(*read, input.piece->first, input.piece->end, opened->size())
                         : parquet::group_range{0, read->groups.size()}) {
  bytes_ = input.piece ? input.piece->end - input.piece->first : opened->size();
  if (options_.values.rules == loader_rules::sixty && options_.skip > 1) {
    fail(errc::bad_argument,
         "A Parquet file has no lines to skip. Leave --skip out, or give --skip 1 to take its "
         "columns in the table's order.");
  }
}

/// Empty if no name is known.
std::vector<column_source> parquet_source::sources_by_name(
    const std::vector<column_definition>& columns) const {
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < columns.size(); ++i) positions[name_key(trim(columns[i].name))] = i;
  std::vector<column_source> sources(columns.size());
  std::vector<std::string> unknown;
  for (std::size_t field = 0; field < reader_.columns().size(); ++field) {
    const std::string name = name_in_table(reader_.columns()[field]);
    const auto found = positions.find(name_key(name));
    if (found == positions.end()) {
      unknown.push_back(name);
    } else if (std::exchange(sources[found->second].field, field) != column_source::absent) {
      fail(errc::bad_file,
           "It has two columns named {}. To take its columns in the table's order, use --skip 1.",
           quoted_excerpt(name));
    }
  }
  if (unknown.size() == reader_.columns().size()) return {};
  if (unknown.empty()) return sources;
  fail(errc::bad_file, "It has a column {}, and the table has no such column.{} {}",
       quoted_excerpt(unknown[0]), suggestion(unknown[0], names_of(columns)),
       columns.size() == reader_.columns().size() ? "To take its columns in the table's order, use --skip 1."
                                                  : "Add the column to the table.");
}

text_format parquet_source::format_for(const std::vector<column_definition>& columns) const {
  const load_options spelt{.delimiter = ",",
                           .values = {date_order::ymd, decimal_mark::point, options_.values.rules},
                           .columns = options_.columns};
  text_format format = declared_format({}, "\n", spelt, columns);
  const auto field_count = static_cast<std::uint32_t>(reader_.columns().size());
  // With a list of columns, a file may have more than are wanted.
  if (!options_.columns.empty()) format.field_count = std::max(format.field_count, field_count);
  if (goes_by_position(options_)) return format;
  auto named = sources_by_name(columns);
  if (named.empty()) return format;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (named[i].field != column_source::absent) continue;
    named[i].fallback = columns[i].initial;
    if (named[i].fallback || columns[i].nullable) continue;
    fail(errc::bad_file,
         "It lacks the column {}, which is NOT NULL. Add it to the file, or give it a default.",
         quoted_excerpt(columns[i].name));
  }
  format.sources = std::move(named);
  format.field_count = field_count;
  return format;
}

void parquet_source::check_fits(const text_format& format) const {
  if (fits(format)) return;
  fail(errc::bad_file, "It has {}, and {} wanted. {}", counted(reader_.columns().size(), "column"),
       format.field_count == 1 ? "1 is" : fmt::format("{} are", format.field_count),
       options_.values.rules == loader_rules::copy_into
           ? "List the table's columns that it fills, after the table's name."
           : "Load it into a table that has its columns, which `sixty load --create` can make.");
}

std::size_t parquet_source::size_of_rows(const text_format& format, std::size_t rows) const {
  std::size_t size = 0;
  for (const column_source& source : format.sources) {
    if (source.field == column_source::absent) continue;
    size += rows * sizeof(std::uint64_t);
    if (reader_.columns()[source.field].type.holder.held_as() != layout::bytes) continue;
    for (const parquet::cell each : reader_.cells(source.field).first(rows)) size += each.size();
  }
  return size;
}

void parquet_source::choose_columns(const text_format& format) {
  std::vector<bool> wanted(reader_.columns().size());
  for (const column_source& source : format.sources) {
    if (source.field != column_source::absent) wanted[source.field] = true;
  }
  reader_.read_only(std::move(wanted), window_);
}

byte_buffer parquet_source::next(const text_format& format, const std::vector<column_definition>& columns,
                                 std::size_t size) {
  if (!std::exchange(has_chosen_, true)) choose_columns(format);
  const std::size_t most_rows = most_block_rows(columns);
  byte_buffer chunk(size);
  while (std::size_t rows = std::min(reader_.peek(), most_rows)) {
    if (progress_.cancelled) fail(errc::cancelled, "The load was cancelled.");
    // Spelling can double a size.
    std::size_t expected = size_of_rows(format, rows);
    for (; rows > 1 && expected > size / 2; expected = size_of_rows(format, rows)) rows /= 2;
    if (chunk.size() > 0 && chunk.size() + 2 * expected > size) break;
    check_row_size(expected, rows_given() + 1);
    chunk.push(static_cast<std::uint32_t>(rows));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (format.sources[i].field == column_source::absent) continue;
      put_field_column(chunk, fields_of(format.sources[i], columns[i], rows));
    }
    check_row_size(chunk.size(), rows_given() + 1);
    reader_.pass(rows);
  }
  std::memset(chunk.data() + chunk.size(), 0, byte_buffer::slack);
  note_progress();
  return chunk;
}

field_column parquet_source::fields_of(const column_source& source, const column_definition& column,
                                       std::size_t rows) {
  const parquet::leaf_type& type = reader_.columns()[source.field].type;
  const auto cells = reader_.cells(source.field).first(rows);
  nulls_.resize(rows);
  std::memset(nulls_.data(), 0, rows);
  if (reader_.may_have_nulls(source.field)) std::ranges::transform(cells, nulls_.data(), parquet::is_null);
  const auto nulls = [&] { return nulls_.view().find('\1') < rows ? nulls_.view() : std::string_view(); };

  const std::string token =
      options_.values.rules == loader_rules::sixty ? options_.null_token.value_or("") : "";
  const bool keeps_nulls = nulls().empty() || (column.nullable && !source.fallback);
  // A token with no digit, such as nan, can be the spelling of nothing that converts.
  const bool may_have_token = std::ranges::any_of(token, is_digit);
  values_.resize(rows * width_of(column.type.held_as()));
  if (keeps_nulls && !may_have_token && type.convert(cells, column.type, values_.data())) {
    if (column.type.id == type_id::datetimeoffset)
      add_utc_offsets(reader_.utc_offsets(source.field), column.type);
    return {false, {column.type.held_as(), nulls(), values_.view()}};
  }
  spell(type, cells, column.type);
  const column_view texts{layout::bytes, {}, values_.view(), text_.view()};
  for (std::size_t row = 0; row < rows && !token.empty(); ++row) {
    if (texts.bytes_at(row) == token) nulls_.data()[row] = 1;
  }
  return {true, {layout::bytes, nulls(), texts.values, texts.text}};
}

void parquet_source::add_utc_offsets(std::span<const parquet::cell> offsets, const sql_type& type) {
  constexpr std::int32_t furthest = 14 * 60;
  for (std::size_t row = 0; row < std::min(offsets.size(), nulls_.size()); ++row) {
    if (nulls_.data()[row] != 0) continue;
    parquet::require(!parquet::is_null(offsets[row]), "an offset from UTC is missing");
    const auto minutes = load<std::int32_t>(offsets[row].data());
    parquet::require(minutes >= -furthest && minutes <= furthest, "an offset from UTC is impossible");
    values::moment when = values::to_moment(load<int128>(values_.data(), row), type);
    when.ticks += minutes * values::ticks_per_minute;
    when.offset_minutes = minutes;
    const auto stored = values::from_moment(when, type);
    parquet::require(stored.has_value(), "an offset from UTC is impossible");
    store(values_.data(), row, *stored);
  }
}

void parquet_source::spell(const parquet::leaf_type& type, std::span<const parquet::cell> cells,
                           const sql_type& column) {
  text_.resize(0);
  values_.resize((cells.size() + 1) * sizeof(std::uint32_t));
  store(values_.data(), 0, std::uint32_t{0});
  if (type.is_verbatim_for(column)) {
    std::size_t end = 0;
    for (const parquet::cell each : cells) end += each.size();
    char* text = text_.extend(end);
    char* offsets = values_.data();
    end = 0;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const parquet::cell next = cells[row];
      if (!next.empty()) copy_with_slack(text + end, next.data(), next.size());
      store(offsets, row + 1, static_cast<std::uint32_t>(end += next.size()));
    }
    return;
  }
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (!parquet::is_null(cells[row])) type.spell(cells[row], column, text_);
    store(values_.data(), row + 1, static_cast<std::uint32_t>(text_.size()));
  }
}

void parquet_source::note_progress() {
  const auto bytes = static_cast<std::uint64_t>(reader_.share_passed() * static_cast<double>(bytes_));
  progress_.bytes += bytes - std::exchange(bytes_counted_, bytes);
}

}  // namespace sixty::text
