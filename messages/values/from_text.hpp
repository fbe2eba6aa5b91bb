#pragma once

#include <cstdint>
#include <string_view>

#include <array>
#include <optional>
#include "messages/base/fields.hpp"
#include "messages/values/value.hpp"

namespace sixty {

enum class date_order : std::uint8_t { unknown, mdy, dmy, ymd, ydm, myd, dym };
constexpr date_order last_value(date_order /*tag*/) { return date_order::dym; }
/// In the order of the enum.
inline constexpr std::array<std::string_view, 7> date_order_names{"",    "mdy", "dmy", "ymd",
                                                                  "ydm", "myd", "dym"};
std::optional<date_order> find_date_order(std::string_view name);

enum class decimal_mark : std::uint8_t { unknown, point, comma };
constexpr decimal_mark last_value(decimal_mark /*tag*/) { return decimal_mark::comma; }

/// Whose rules say what becomes of a field that does not fit its type exactly.
enum class loader_rules : std::uint8_t { sixty, dwloader, copy_into };
constexpr loader_rules last_value(loader_rules /*tag*/) { return loader_rules::copy_into; }

/// How a file spells its values. Where something is unknown, only spellings with one reading are taken.
struct spelling {
  date_order dates = date_order::unknown;
  decimal_mark decimals = decimal_mark::unknown;
  loader_rules rules = loader_rules::sixty;
  SIXTY_FIELDS(dates, decimals, rules)
};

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

}  // namespace sixty
