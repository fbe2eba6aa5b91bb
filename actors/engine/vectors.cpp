#include "actors/engine/vectors.hpp"

namespace sixty::duck {
namespace {

constexpr std::size_t longest_inlined = sizeof(duckdb_string_t{}.value.inlined.inlined);

}  // namespace

std::string_view vector_reader::bytes_at(std::size_t row) const {
  const auto& text = static_cast<const duckdb_string_t*>(data_)[row].value;
  return {text.inlined.length <= longest_inlined ? text.inlined.inlined : text.pointer.ptr,
          text.inlined.length};
}

void vector_reader::read(std::size_t row, value& out) const {
  out.null = false;
  if (held_ == layout::bytes) {
    out.bytes = bytes_at(row);
  } else {
    load_value(held_, data_, row, out);
  }
}

void vector_reader::append_to(column_builder& column, std::size_t rows) const {
  const std::size_t first = column.rows();
  const std::size_t width = width_of(held_);
  if (held_ == layout::bytes) {
    for (std::size_t row = 0; row < rows; ++row) {
      column.append_bytes(is_null(row) ? std::string_view() : bytes_at(row));
    }
  } else {
    column.values.append({static_cast<const char*>(data_), rows * width});
  }
  for (std::size_t row = 0; validity_ != nullptr && row < rows; ++row) {
    if (!is_null(row)) continue;
    column.mark_null(first + row);
    if (held_ != layout::bytes) std::memset(column.values.data() + (first + row) * width, 0, width);
  }
}

void vector_writer::write_null(std::size_t row) {
  duckdb_vector_ensure_validity_writable(vector_);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector_), row);
}

const char* vector_writer::keep(std::size_t row, std::string_view text) {
  if (text.size() <= longest_inlined) return text.data();
  duckdb_vector_assign_string_element_len(vector_, row, text.data(), text.size());
  return static_cast<const duckdb_string_t*>(data_)[row].value.pointer.ptr;
}

void vector_writer::point_at(std::size_t row, std::string_view bytes) {
  duckdb_string_t text{};
  if (bytes.size() <= longest_inlined) {
    text.value.inlined.length = bytes.size();
    bytes.copy(text.value.inlined.inlined, bytes.size());
  } else {
    text.value.pointer.length = bytes.size();
    bytes.copy(text.value.pointer.prefix, sizeof(text.value.pointer.prefix));
    text.value.pointer.ptr = const_cast<char*>(bytes.data());
  }
  store(data_, row, text);
}

void vector_writer::copy(const column_view& source, std::size_t from, std::size_t to, std::size_t count,
                         bool outlives_query) {
  if (count == 0) return;
  if (held_ == layout::bytes) {
    const std::string_view all(source.bytes_at(from).begin(), source.bytes_at(from + count - 1).end());
    const char* kept = outlives_query ? all.data() : keep(to, all);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view bytes = source.bytes_at(from + i);
      point_at(to + i, {kept + (bytes.data() - all.data()), bytes.size()});
    }
  } else {
    const std::size_t width = width_of(held_);
    source.values.copy(static_cast<char*>(data_) + to * width, count * width, from * width);
  }
  for (std::size_t i = 0; !source.nulls.empty() && i < count; ++i) {
    if (source.is_null(from + i)) write_null(to + i);
  }
}

}  // namespace sixty::duck
