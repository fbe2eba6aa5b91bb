#pragma once

#include <concepts>
#include <span>
#include <variant>

#include "actors/lib/values/write_digits.hpp"
#include "actors/lib/values/write_moment.hpp"
#include "messages/batch/batch.hpp"
#include "messages/types/sql_type.hpp"

// Walks a result's values as clients are shown them: integers, bit and floats as numbers, and all else as its
// text. Each format is a class with these members:
//
//   begin_row(), end_row(), null(), integer(int64), real(double), text(string_view)
//   plain(write), for a decimal or a moment, whose text needs no escapes
//
// `write` takes a place with room for `most_plain_size` characters, and gives their end.
namespace sixty::text {

inline constexpr std::size_t most_plain_size = std::max(values::most_decimal_size, values::most_moment_size);

using cell = std::variant<std::monostate, std::int64_t, double, std::string>;

/// For the types that are too rare to have a way of their own below.
cell cell_of(const column_view& column, std::size_t row, const sql_type& type);

template <class Format>
void write_cell(const cell& given, Format& out) {
  if (const auto* integer = std::get_if<std::int64_t>(&given)) return out.integer(*integer);
  if (const auto* real = std::get_if<double>(&given)) return out.real(*real);
  if (const auto* text = std::get_if<std::string>(&given)) return out.text(*text);
  out.null();
}

template <class Format>
void write_rows(std::span<const std::vector<cell>> rows, Format& out) {
  for (const auto& each : rows) {
    out.begin_row();
    for (const cell& given : each) write_cell(given, out);
    out.end_row();
  }
}

template <class Format>
using cell_writer = void (*)(const column_view&, std::size_t, const sql_type&, Format&);

template <class Format, class T>
cell_writer<Format> fixed_cell_writer(const sql_type& type) {
  if constexpr (std::is_same_v<T, double>) {
    // Adding zero takes the sign off -0.
    return [](auto& column, auto row, auto&, Format& out)
               __attribute__((flatten)) { out.real(load<T>(column.values.data(), row) + 0.0); };
  } else if constexpr (std::integral<T>) {
    if (type.is_integer() || type.id == type_id::bit) {
      return [](auto& column, auto row, auto&, Format& out) __attribute__((flatten)) {
        out.integer(static_cast<std::int64_t>(load<T>(column.values.data(), row)));
      };
    }
    if (type.is_exact()) {
      return [](auto& column, auto row, auto& of, Format& out) __attribute__((flatten)) {
        out.plain([&](char* to) {
          return values::write_decimal({load<T>(column.values.data(), row), of.scale}, to);
        });
      };
    }
    if (type.id == type_id::date) {
      return [](auto& column, auto row, auto&, Format& out) __attribute__((flatten)) {
        const auto day =
            static_cast<std::uint32_t>(load<T>(column.values.data(), row) + values::days_before_1970);
        out.plain([&](char* to) { return values::write_date(values::date_of_day(day), to); });
      };
    }
    if (type.is_temporal()) {
      return [](auto& column, auto row, auto& of, Format& out) __attribute__((flatten)) {
        const values::moment when = values::to_moment(load<T>(column.values.data(), row), of);
        out.plain([&](char* to) { return values::write_moment(when, of, to); });
      };
    }
  }
  return nullptr;
}

template <class Format>
cell_writer<Format> cell_writer_for(const sql_type& type) {
  if (type.is_text()) {
    return [](auto& column, auto row, auto&, Format& out)
               __attribute__((flatten)) { out.text(column.bytes_at(row)); };
  }
  const auto fixed = [&]<class T>(T) { return fixed_cell_writer<Format, T>(type); };
  if (const auto quick =
          type.held_as() != layout::bytes ? with_element_type(type.held_as(), fixed) : nullptr) {
    return quick;
  }
  return [](auto& column, auto row, auto& of, Format& out) { write_cell(cell_of(column, row, of), out); };
}

template <class Format>
void write_rows(const batch& rows, std::span<const sql_type> types, Format& out) {
  std::vector<cell_writer<Format>> writers;
  writers.reserve(types.size());
  for (const sql_type& type : types) writers.push_back(cell_writer_for<Format>(type));
  for (std::size_t row = 0; row < rows.rows; ++row) {
    out.begin_row();
    for (std::size_t i = 0; i < writers.size(); ++i) {
      const column_view& column = rows.columns[i];
      column.is_null(row) ? out.null() : writers[i](column, row, types[i], out);
    }
    out.end_row();
  }
}

}  // namespace sixty::text
