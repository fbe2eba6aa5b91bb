#include "actors/lib/text/field_blocks.hpp"

#include <algorithm>
#include <cmath>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/to_text.hpp"
#include "actors/lib/vectors/vectorized.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::text {
namespace {

struct field_header {
  std::uint32_t size = 0;
  std::uint8_t is_spelt = 0;
  std::uint8_t is_bare = 0;
  std::uint16_t has_nulls = 0;
};

void check(bool is_sound) {
  if (!is_sound) fail(errc::bad_message, "A chunk's blocks do not hold the table's columns.");
}

std::string_view take(std::string_view& chunk, std::size_t size) {
  check(size <= chunk.size());
  return std::exchange(chunk, chunk.substr(size)).substr(0, size);
}

bool is_moment(int128 stored, const sql_type& type) {
  if (type.id == type_id::time && stored >= values::ticks_per_day) return false;
  if (!values::from_moment({values::utc_ticks(stored, type)}, type)) return false;
  const values::moment when = values::to_moment(stored, type);
  return std::abs(when.offset_minutes) <= 14 * 60 && values::from_moment(when, type) == stored;
}

template <class T, class Test>
bool all_pass(const column_view& column, std::size_t rows, Test suits) {
  return vectors::vectorized([=] {
    std::uint32_t failures = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const T next = load<T>(column.values.data(), row);
      failures += (column.is_null(row) ? next == 0 : suits(next)) ? 0 : 1;
    }
    return failures == 0;
  });
}

bool holds_values_of(const column_view& column, std::size_t rows, const sql_type& type) {
  return with_element_type(column.held, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      return all_pass<T>(column, rows, [](T number) { return std::isfinite(number); });
    } else {
      if (!type.is_exact() && type.id != type_id::date) {
        return all_pass<T>(column, rows, [&](T stored) { return is_moment(stored, type); });
      }
      const values::exact_range range =
          type.is_exact() ? values::range_of(type)
                          : values::exact_range{-values::days_before_1970, values::to_days({9999, 12, 31})};
      return all_pass<T>(column, rows,
                         [least = static_cast<T>(range.least), greatest = static_cast<T>(range.greatest)](
                             T units) { return std::clamp(units, least, greatest) == units; });
    }
  });
}

void check_values(const column_view& fields, std::size_t rows, const column_definition& column) {
  check(fields.held != layout::bytes && (column.nullable || fields.nulls.empty()) &&
        std::ranges::all_of(fields.nulls, [](char flag) { return flag == 0 || flag == 1; }) &&
        holds_values_of(fields, rows, column.type));
}

}  // namespace

std::optional<std::string> field_column::spelt_at(std::size_t row, const sql_type& type) const {
  value read;
  fields.read(row, read);
  if (read.null) return std::nullopt;
  return is_spelt ? std::move(read.bytes) : values::to_text(read, type);
}

std::size_t least_row_size(const std::vector<column_definition>& columns) {
  std::size_t size = 0;
  for (const auto& column : columns) {
    size += width_of(column.type.held_as()) + (column.type.is_padded() ? column.type.length : 0);
  }
  return size;
}

std::size_t most_block_rows(const std::vector<column_definition>& columns) {
  return std::clamp<std::size_t>(mebibyte / least_row_size(columns), 1, 1024);
}

void check_row_size(std::size_t chunk_size, std::uint64_t row) {
  if (chunk_size <= max_row_size) return;
  fail(errc::bad_row, "Its row {} is longer than the limit of {}. Write it without that row.", row,
       readable_size(max_row_size));
}

void put_field_column(byte_buffer& chunk, const field_column& column) {
  const column_view& fields = column.fields;
  chunk.push(field_header{static_cast<std::uint32_t>(fields.size()), column.is_spelt, column.is_bare,
                          !fields.nulls.empty()});
  for (const std::string_view part : {fields.nulls, fields.values, fields.text}) chunk.append(part);
}

field_column take_field_column(std::string_view& chunk, std::size_t rows, layout held) {
  const auto header = load<field_header>(take(chunk, sizeof(field_header)).data());
  return {header.is_spelt != 0,
          column_view::over(take(chunk, header.size), header.is_spelt != 0 ? layout::bytes : held,
                            header.has_nulls != 0, rows),
          header.is_bare != 0};
}

field_block take_field_block(std::string_view& chunk, const text_format& format,
                             const std::vector<column_definition>& columns) {
  field_block block{load<std::uint32_t>(take(chunk, sizeof(std::uint32_t)).data())};
  check(block.rows > 0 && block.rows <= most_block_rows(columns));
  block.columns.resize(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (format.sources[i].field == column_source::absent) continue;
    block.columns[i] = take_field_column(chunk, block.rows, columns[i].type.held_as());
    if (!block.columns[i].is_spelt) check_values(block.columns[i].fields, block.rows, columns[i]);
  }
  return block;
}

}  // namespace sixty::text
