#include "actors/lib/segment/export_writer.hpp"

#include <set>
#include <thread>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/types/names.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::parquet {
namespace {

constexpr std::uint64_t group_rows = 131'072;
constexpr std::uint64_t group_bytes = 32 * mebibyte;
constexpr std::uint8_t microsecond_digits = 6;

written_column written_as(const column_definition& column) {
  const sql_type& type = column.type;
  // Spark cannot read Parquet's UUIDs.
  if (type.id == type_id::uniqueidentifier || type.is_variant()) {
    return {column.name, sql_type::sized(type_id::nvarchar, sql_type::max_length)};
  }
  if (!type.is_temporal() || type.id == type_id::date) return {column.name, type};
  return {column.name,
          sql_type::of(type_id::bigint),
          {},
          clock_meaning{type.id == type_id::time, type.id == type_id::datetimeoffset}};
}

/// Calls `visit` with each row and its stored value, which is 0 for NULL.
template <class Visitor>
void for_each_time(const column_view& column, std::size_t rows, const Visitor& visit) {
  with_element_type(column.held, [&]<class T>(T) {
    for (std::size_t row = 0; row < rows; ++row)
      visit(row, static_cast<int128>(load<T>(column.values.data(), row)));
  });
}

column_builder counted_times(const column_view& stored, std::size_t rows, const column_definition& column,
                             const clock_meaning& clock) {
  const std::int64_t origin = clock.is_time_of_day ? values::base_date_ticks : values::days_to_ticks(0);
  const int128 per_second = values::powers_of_ten[clock.has_nanoseconds ? 9 : microsecond_digits];
  const int scale = std::min<int>(column.type.scale, clock.has_nanoseconds ? 9 : microsecond_digits);
  const int128 per_digit = per_second / values::powers_of_ten[scale];
  column_builder made(layout::i64);
  made.nulls.append(stored.nulls);
  char* const to = made.values.extend(rows * sizeof(std::int64_t));
  for_each_time(stored, rows, [&](std::size_t row, int128 given) {
    const values::moment when{stored.is_null(row) ? origin : values::utc_ticks(given, column.type)};
    // A datetime's thirds of a millisecond are rounded as they are shown.
    const int128 units =
        (when.ticks / values::ticks_per_second - origin / values::ticks_per_second) * per_second +
        values::fraction_of(when, scale) * per_digit;
    if (units != static_cast<std::int64_t>(units)) {
      fail(errc::overflow,
           "The column {} has times with seven digits, and the time {}. Parquet has seven digits only from "
           "1677 to 2262. CAST it to {}(6), or to text.",
           quoted_excerpt(column.name), values::to_text(value::of_exact(given), column.type),
           name_of(column.type.id));
    }
    store(to, row, static_cast<std::int64_t>(units));
  });
  return made;
}

column_builder as_texts(const column_view& stored, std::size_t rows, const sql_type& type) {
  column_builder made(layout::bytes);
  value given;
  for (std::size_t row = 0; row < rows; ++row) {
    stored.read(row, given);
    made.append(given.null ? value() : value::of_bytes(values::to_text(given, type)));
  }
  return made;
}

/// Each row's offset from UTC, in minutes. Nothing if all are 0.
std::optional<std::vector<batch>> offsets_of(std::span<const batch> batches, std::size_t position,
                                             const sql_type& type) {
  std::vector<batch> offsets;
  bool has_any = false;
  for (const batch& rows : batches) {
    std::vector<column_builder> made;
    made.emplace_back(layout::i32);
    for_each_time(rows.columns[position], rows.rows, [&](std::size_t row, int128 given) {
      const std::int32_t minutes =
          rows.columns[position].is_null(row) ? 0 : values::to_moment(given, type).offset_minutes;
      made[0].values.push(minutes);
      has_any |= minutes != 0;
    });
    offsets.push_back(finish_batch(std::move(made)));
  }
  return has_any ? std::optional(std::move(offsets)) : std::nullopt;
}

encoded_row_group encode(std::vector<batch> batches, const std::vector<column_definition>& columns,
                         const std::vector<written_column>& written, file_purpose purpose) {
  std::vector<column_definition> encoded = columns;
  std::vector<batch> converted;
  std::vector<std::size_t> with_offsets;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (written[i].type == columns[i].type) continue;
    encoded[i].type = written[i].type;
    if (const auto offsets = columns[i].type.id == type_id::datetimeoffset
                                 ? offsets_of(batches, i, columns[i].type)
                                 : std::nullopt) {
      with_offsets.push_back(i);
      encoded.push_back({.type = sql_type::of(type_id::int_)});
      for (std::size_t b = 0; b < batches.size(); ++b)
        batches[b].columns.push_back(converted.emplace_back((*offsets)[b]).columns[0]);
    }
    for (batch& rows : batches) {
      std::vector<column_builder> made;
      made.push_back(written[i].clock
                         ? counted_times(rows.columns[i], rows.rows, columns[i], *written[i].clock)
                         : as_texts(rows.columns[i], rows.rows, columns[i].type));
      rows.columns[i] = converted.emplace_back(finish_batch(std::move(made))).columns[0];
    }
  }
  encoded_row_group group = encode_row_group(encoded, batches, purpose);
  for (std::size_t i = 0; i < with_offsets.size(); ++i)
    group.layout.utc_offsets[with_offsets[i]] = group.layout.columns[columns.size() + i];
  group.layout.columns.resize(columns.size());
  return group;
}

}  // namespace

export_writer::export_writer(std::vector<column_definition> columns,
                             std::function<void(std::string_view)> write, storage::spill_space& disk,
                             export_manner manner)
    : columns_(std::move(columns)),
      write_(std::move(write)),
      manner_(std::move(manner)),
      spill_(disk),
      file_size_(magic.size()) {
  std::set<std::string> names;
  for (const auto& column : columns_) {
    if (column.name.empty() || !names.insert(name_key(column.name)).second) {
      fail(errc::bad_argument,
           "Column {} has {}, and a Parquet file needs a name for each. Give it one with AS.",
           written_.size() + 1, column.name.empty() ? "no name" : "the same name as another");
    }
    waits_for_last_row_ |=
        written_.emplace_back(written_as(column)).clock && column.type.scale > microsecond_digits;
  }
  for (const std::uint32_t position : manner_.in_nanoseconds) {
    if (auto& clock = written_.at(position).clock) clock->has_nanoseconds = true;
  }
  write_(magic);
}

std::vector<std::uint32_t> export_writer::columns_in_nanoseconds() const {
  std::vector<std::uint32_t> positions;
  for (std::uint32_t i = 0; i < written_.size(); ++i) {
    if (written_[i].clock && written_[i].clock->has_nanoseconds) positions.push_back(i);
  }
  return positions;
}

void export_writer::examine_times(const batch& rows) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const column_view& stored = rows.columns[i];
    const sql_type& type = columns_[i].type;
    if (!written_[i].clock || type.scale <= microsecond_digits) continue;
    bool& has_nanoseconds = written_[i].clock->has_nanoseconds;
    for_each_time(stored, rows.rows, [&](std::size_t row, int128 given) {
      if (!stored.is_null(row)) has_nanoseconds |= values::to_moment(given, type).ticks % 10 != 0;
    });
  }
}

void export_writer::foresee(const batch_source& for_each_batch) {
  if (!std::exchange(waits_for_last_row_, false)) return;
  for_each_batch([&](const batch& rows) { examine_times(rows); });
  const auto finest = columns_in_nanoseconds();
  if (finest.empty()) return;
  for_each_batch([&](const batch& rows) {
    for (const auto i : finest) counted_times(rows.columns[i], rows.rows, columns_[i], *written_[i].clock);
  });
}

void export_writer::add(const batch& rows) {
  if (rows.rows == 0) return;
  if (!waits_for_last_row_) return gather(rows);
  examine_times(rows);
  spilled_.push_back(spill_.write(rows));
}

void export_writer::gather(batch rows) {
  gathered_rows_ += rows.rows;
  gathered_bytes_ += rows.size();
  gathered_.push_back(std::move(rows));
  if (gathered_rows_ >= group_rows || gathered_bytes_ >= group_bytes) start_group();
}

void export_writer::start_group() {
  if (encoding_.size() > std::min(std::thread::hardware_concurrency(), 8U)) write_oldest_group();
  encoding_.push_back(std::async(manner_.has_threads ? std::launch::async : std::launch::deferred, encode,
                                 std::exchange(gathered_, {}), columns_, written_, manner_.purpose));
  if (!manner_.has_threads) write_oldest_group();
  gathered_rows_ = gathered_bytes_ = 0;
}

void export_writer::write_oldest_group() {
  auto oldest = std::move(encoding_.front());
  encoding_.pop_front();
  encoded_row_group group = oldest.get();
  group.layout.offset = std::exchange(file_size_, file_size_ + group.bytes.size());
  write_(group.bytes.view());
  groups_.push_back(std::move(group.layout));
}

void export_writer::finish() {
  for (const auto& each : spilled_) {
    gather(spill_.read(each));
    spill_.discard(each.place);
  }
  if (!gathered_.empty()) start_group();
  while (!encoding_.empty()) write_oldest_group();
  byte_buffer footer;
  put_footer(footer, written_, groups_);
  write_(footer.view());
}

}  // namespace sixty::parquet
