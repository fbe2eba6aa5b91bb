#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "messages/base/fields.hpp"
#include "messages/types/spelling.hpp"
#include "messages/types/value.hpp"

namespace sixty::values {

std::optional<date_order> find_date_order(std::string_view name);

enum class text_fault : std::uint8_t {
  none,
  malformed,
  out_of_range,
  too_long,
  not_utf8,
  ambiguous_date,
  ambiguous_number,
  /// The type has no place for a part of the value.
  drops_fraction,
  drops_time,
  drops_date,
  drops_offset,
  null_not_allowed,
};

/// Reads a field of a file. By sixty's rules it cuts nothing off: it only rounds to the type's last decimal
/// place.
text_fault read_field(std::string_view text, const sql_type& type, spelling rules, value& out);

/// Reads a string as CAST does, for any type but text and binary.
text_fault read_cast(std::string_view text, const sql_type& type, value& out,
                     date_order order = date_order::mdy);

/// The decimal mark that a number's spelling proves, if it proves one: "1,5" and "1.234,56" do, "1,234" does
/// not.
decimal_mark evident_decimal_mark(std::string_view number);

/// Adds the blanks or zeros that fill a char, nchar or binary value.
void pad(std::string& bytes, const sql_type& type);

/// The bytes that pairs of hex digits stand for.
bool read_hex(std::string_view digits, std::string& bytes);

}  // namespace sixty::values
