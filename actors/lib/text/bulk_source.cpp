#include "actors/lib/text/bulk_source.hpp"

#include "actors/lib/text/declared_format.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::text {
namespace {

/// A frame's size comes before it.
template <class Fill>
byte_buffer framed(std::size_t room, const Fill& fill) {
  byte_buffer frame(room);
  frame.push(std::uint64_t{0});
  fill(frame);
  store(frame.data(), 0, std::uint64_t{frame.size() - sizeof(std::uint64_t)});
  return frame;
}

/// Whether a field block can hold its values, other than as texts.
bool travels_as_values(const sql_type& type) {
  return type.is_number() || (type.is_temporal() && type.id != type_id::datetimeoffset);
}

}  // namespace

byte_buffer opening_frame(std::span<const sql_type> types) {
  return framed(0, [&](byte_buffer& frame) {
    for (const sql_type& type : types) frame.push(type);
  });
}

byte_buffer frame_of(const batch& rows) {
  return framed(rows.size() + 16 * (rows.columns.size() + 1), [&](byte_buffer& frame) {
    frame.push(rows.rows);
    for (const column_view& column : rows.columns) put_field_column(frame, {false, column});
  });
}

byte_buffer closing_frame() {
  return framed(0, [](byte_buffer& /*frame*/) {});
}

bulk_source::bulk_source(source_ptr frames, load_options options)
    : frames_(std::move(frames)), options_(std::move(options)) {
  read_frame();
  for (std::size_t i = 0; i < frame_.size() / sizeof(sql_type); ++i)
    types_.push_back(load<sql_type>(frame_.data(), i));
}

void bulk_source::read_frame() {
  const auto read = [&](std::size_t size) {
    frame_.resize(0);
    frame_.reserve(size);
    while (frame_.size() < size) {
      const std::size_t got = frames_->read(frame_.data() + frame_.size(), size - frame_.size());
      if (got == 0) fail(errc::cancelled, "The client did not send them all.");
      frame_.resize(frame_.size() + got);
    }
  };
  read(sizeof(std::uint64_t));
  read(load<std::uint64_t>(frame_.data()));
}

void bulk_source::read_batch() {
  read_frame();
  passed_ = 0;
  waiting_ = {};
  is_closed_ = frame_.size() == 0;
  if (is_closed_) return;
  waiting_.rows = load<std::uint32_t>(frame_.data());
  std::string_view rest = frame_.view().substr(sizeof(std::uint32_t));
  for (const sql_type& type : types_) {
    waiting_.columns.push_back(take_field_column(rest, waiting_.rows, type.held_as()).fields);
  }
}

text_format bulk_source::format_for(const std::vector<column_definition>& columns) const {
  return declared_format({}, "\n", options_, columns);
}

void bulk_source::check_fits(const text_format& format) const {
  if (fits(format)) return;
  fail(errc::bad_row, "They have {}, and INSERT BULK lists {}.", counted(types_.size(), "column"),
       format.field_count);
}

byte_buffer bulk_source::next(const text_format& format, const std::vector<column_definition>& columns,
                              std::size_t size) {
  // A small chunk is converted while the client sends the next.
  size = std::min(size, mebibyte);
  byte_buffer chunk(size);
  while (!is_closed_) {
    if (passed_ == waiting_.rows) {
      read_batch();
      continue;
    }
    if (chunk.size() > 0 && chunk.size() + frame_.size() > size) break;
    // Beside a huge row, even a short one could take a chunk over its limit.
    const std::size_t most_rows = frame_.size() > max_row_size / 4 ? 1 : most_block_rows(columns);
    const std::size_t count = std::min(waiting_.rows - passed_, most_rows);
    const batch rows = count == waiting_.rows ? waiting_ : slice(waiting_, passed_, count);
    chunk.push(rows.rows);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (format.sources[i].field != column_source::absent)
        put_column(chunk, rows, format.sources[i], columns[i]);
    }
    passed_ += count;
    rows_given_ += count;
    check_row_size(chunk.size(), rows_given_);
  }
  std::memset(chunk.data() + chunk.size(), 0, byte_buffer::slack);
  return chunk;
}

void bulk_source::put_column(byte_buffer& chunk, const batch& rows, const column_source& source,
                             const column_definition& column) const {
  const sql_type& sent = types_[source.field];
  const column_view& given = rows.columns[source.field];
  if (sent.is_text()) return put_field_column(chunk, {true, given});
  const bool keeps_nulls = given.nulls.empty() || (column.nullable && !source.fallback);
  if (keeps_nulls && sent == column.type && travels_as_values(sent))
    return put_field_column(chunk, {false, given});
  std::vector<column_builder> spelt;
  spelt.emplace_back(layout::bytes);
  value cell;
  for (std::size_t row = 0; row < rows.rows; ++row) {
    given.read(row, cell);
    spelt[0].append(cell.null ? value() : value::of_bytes(values::to_text(cell, sent)));
  }
  put_field_column(chunk, {true, finish_batch(std::move(spelt)).columns[0], !sent.has_length()});
}

}  // namespace sixty::text
