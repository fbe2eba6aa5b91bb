#include "actors/lib/segment/format.hpp"

#include <fmt/core.h>

#include "actors/lib/segment/thrift.hpp"

namespace sixty::parquet {
namespace {

using kind = thrift_writer::kind;

physical_type physical_type_of(const sql_type& type) {
  using enum physical_type;
  switch (type.held_as()) {
    case layout::i64: return int64;
    case layout::i128: return fixed;
    case layout::f32: return float32;
    case layout::f64: return float64;
    case layout::bytes: return byte_array;
    default: return type.id == type_id::bit ? boolean : int32;
  }
}

void put_clock(thrift_writer& out, const clock_meaning& clock) {
  out.structure(10, [&] {
    out.structure(clock.is_time_of_day ? 7 : 8, [&] {
      out.boolean(1, clock.is_utc);
      out.structure(2, [&] { out.structure(clock.has_nanoseconds ? 3 : 2, [] {}); });
    });
  });
}

void put_schema_element(thrift_writer& out, const written_column& column) {
  const sql_type& type = column.type;
  out.choice(1, physical_type_of(type));
  if (physical_type_of(type) == physical_type::fixed) out.i32(2, sizeof(int128));
  out.choice(3, repetition::optional);
  out.binary(4, column.name);
  if (type.is_text()) out.choice(6, converted_type::utf8);
  if (type.id == type_id::date) out.choice(6, converted_type::date);
  if (type.id == type_id::tinyint) out.choice(6, converted_type::uint8);
  if (type.id == type_id::smallint) out.choice(6, converted_type::int16);
  if (column.clock && !column.clock->has_nanoseconds) {
    out.choice(6,
               column.clock->is_time_of_day ? converted_type::time_micros : converted_type::timestamp_micros);
  }
  if (const bool is_offset = type.id == type_id::datetimeoffset;
      is_offset || type.id == type_id::decimal || type.is_money()) {
    out.choice(6, converted_type::decimal);
    out.i32(7, is_offset ? 0 : type.scale);
    out.i32(8, is_offset ? sql_type::max_precision : type.precision);
  }
  if (column.id) out.i32(9, *column.id);
  if (column.clock) put_clock(out, *column.clock);
}

void put_column_metadata(thrift_writer& out, const written_column& column, const row_group& group,
                         std::size_t position) {
  const column_chunk& chunk = group.columns[position];
  const bool has_dictionary = chunk.values == encoding::rle_dictionary;
  out.choice(1, physical_type_of(column.type));
  out.list(2, kind::i32, has_dictionary ? 3 : 2);
  if (has_dictionary) out.i32_element(static_cast<int>(encoding::plain));
  out.i32_element(static_cast<int>(encoding::rle));
  out.i32_element(static_cast<int>(chunk.values));
  out.list(3, kind::binary, 1);
  out.binary_element(column.name);
  out.choice(4, chunk.compression);
  out.i64(5, group.rows);
  out.i64(6, chunk.uncompressed_size);
  out.i64(7, chunk.stored_size);
  if (group.utc_offsets.contains(position)) {
    const column_chunk& offsets = group.utc_offsets.at(position);
    out.list(8, kind::structure, 1);
    out.structure_element([&] {
      out.binary(1, offsets_key);
      out.binary(2, fmt::format("{} {} {} {}", group.offset + chunk.offset, group.offset + offsets.offset,
                                offsets.stored_size, static_cast<int>(offsets.compression)));
    });
  }
  out.i64(9, group.offset + chunk.data_page_offset);
  if (has_dictionary) out.i64(11, group.offset + chunk.offset);
  out.structure(12, [&] {
    out.i64(3, chunk.nulls);
    if (chunk.least.empty()) return;
    out.binary(5, chunk.greatest);
    out.binary(6, chunk.least);
  });
}

void put_row_group(thrift_writer& out, const std::vector<written_column>& columns, const row_group& group) {
  std::uint64_t size = 0;
  out.list(1, kind::structure, columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    size += group.columns[i].uncompressed_size;
    out.structure_element([&] {
      out.i64(2, 0);
      out.structure(3, [&] { put_column_metadata(out, columns[i], group, i); });
    });
  }
  out.i64(2, size);
  out.i64(3, group.rows);
}

}  // namespace

std::vector<written_column> segment_columns(const std::vector<column_definition>& columns) {
  std::vector<written_column> written;
  written.reserve(columns.size());
  for (const auto& each : columns) written.push_back({stored_name(each.id), each.type, each.id});
  return written;
}

void put_page_header(byte_buffer& out, const page_header& page) {
  thrift_writer header(out);
  header.structure_element([&] {
    header.choice(1, page.is_dictionary ? page_type::dictionary : page_type::data);
    header.i32(2, static_cast<std::int64_t>(page.uncompressed_size));
    header.i32(3, static_cast<std::int64_t>(page.stored_size));
    header.structure(page.is_dictionary ? 7 : 5, [&] {
      header.i32(1, static_cast<std::int64_t>(page.value_count));
      header.choice(2, page.values);
      if (page.is_dictionary) return;
      header.choice(3, encoding::rle);
      header.choice(4, encoding::rle);
    });
  });
}

void put_footer(byte_buffer& out, const std::vector<written_column>& columns,
                const std::vector<row_group>& groups) {
  const std::size_t start = out.size();
  std::uint64_t rows = 0;
  for (const auto& group : groups) rows += group.rows;
  thrift_writer footer(out);
  footer.structure_element([&] {
    footer.i32(1, 2);
    footer.list(2, kind::structure, columns.size() + 1);
    footer.structure_element([&] {
      footer.binary(4, "segment");
      footer.i32(5, static_cast<std::int64_t>(columns.size()));
    });
    for (const auto& column : columns) footer.structure_element([&] { put_schema_element(footer, column); });
    footer.i64(3, rows);
    footer.list(4, kind::structure, groups.size());
    for (const auto& group : groups) footer.structure_element([&] { put_row_group(footer, columns, group); });
    footer.binary(6, "sixty");
    // Readers trust the bounds only if each column says that it has its type's own order.
    footer.list(7, kind::structure, columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      footer.structure_element([&] { footer.structure(1, [] {}); });
    }
  });
  out.push(static_cast<std::uint32_t>(out.size() - start));
  out.append(magic);
}

}  // namespace sixty::parquet
