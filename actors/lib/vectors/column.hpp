#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "messages/types/value.hpp"

namespace sixty::vectors {

/// The most rows that pass from one operator to the next at a time.
inline constexpr std::size_t chunk_rows = 2048;

using row_list = std::span<const std::uint32_t>;

/// No value lies outside it, though it may be wider than the values are.
struct value_range {
  std::int64_t least = 0;
  std::int64_t greatest = 0;
};

struct dictionary;

/// A view of one column's values. It owns nothing, and does not know its length.
///
/// A type that is held as integers may come in any integer layout that has room for the values at hand, so a
/// decimal(38, 2) may be `u8`. Arrays are aligned. `byte_buffer::slack` bytes can be read past the end of
/// each array and of each text.
struct column {
  layout held = layout::i32;
  /// It has one value, which every row has. It is then not coded.
  bool is_constant = false;
  /// For `bytes`, an array of `std::string_view`. Where a row is NULL, a number may be anything, and a text
  /// is some valid view.
  const void* values = nullptr;
  /// 1 for each row that is NULL, and otherwise 0. It may be null if no row is.
  const std::uint8_t* nulls = nullptr;
  /// If set, the values are codes: places in this dictionary, held as `u8`, `i16` or `i32`. `nulls` is then
  /// null, since NULL is an entry like any other.
  const dictionary* coded = nullptr;
  /// Of integers that are not NULL and are not codes.
  std::optional<value_range> range;
  /// If set, the values are rows + 1 offsets into this text, 32 bits each. Only a column at rest is packed
  /// so: a chunk unpacks it before anyone sees it.
  const char* packed_text = nullptr;

  template <class T>
  const T* as() const {
    return static_cast<const T*>(values);
  }
  bool is_flat() const { return !is_constant && coded == nullptr && packed_text == nullptr; }
};

/// Its entries may repeat, and some may be of rows that have been filtered out, so work on them must not
/// fail.
struct dictionary {
  /// No other dictionary ever has it, so it can key what was worked out for the entries.
  std::uint64_t id = 0;
  std::size_t size = 0;
  /// Flat.
  column entries;
};

std::uint64_t new_dictionary_id();

constexpr bool holds_integers(layout held) {
  return is_one_of(held, layout::u8, layout::i16, layout::i32, layout::i64, layout::i128);
}

/// The bytes of one element of a column's `values`.
constexpr std::size_t element_size(layout held) {
  return held == layout::bytes ? sizeof(std::string_view) : width_of(held);
}

layout narrowest_layout(value_range range);
/// Its `range`, or else that of its layout. Nothing for `i128` with no range. It has to hold integers.
std::optional<value_range> range_of(const column& integers);

/// Calls `visit` with a zero of the C++ type behind an integer layout.
template <class Visitor>
decltype(auto) with_integer_type(layout held, Visitor&& visit) {
  switch (held) {
    case layout::u8: return visit(std::uint8_t{});
    case layout::i16: return visit(std::int16_t{});
    case layout::i32: return visit(std::int32_t{});
    case layout::i64: return visit(std::int64_t{});
    default: return visit(int128{});
  }
}

/// Calls `visit` with a pointer to a coded column's codes.
template <class Visitor>
decltype(auto) with_codes(const column& coded, Visitor&& visit) {
  switch (coded.held) {
    case layout::u8: return visit(coded.as<std::uint8_t>());
    case layout::i16: return visit(coded.as<std::int16_t>());
    default: return visit(coded.as<std::int32_t>());
  }
}

/// Reads one row of a column of any form, slowly.
void read_value(const column& from, std::size_t row, value& out);
/// A constant NULL.
column null_column(layout held);

}  // namespace sixty::vectors
