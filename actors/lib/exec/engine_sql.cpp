#include "actors/lib/exec/engine_sql.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/words.hpp"

namespace sixty::exec {

std::string engine_type(const sql_type& type) {
  if (type.is_text()) return "VARCHAR";
  switch (type.id) {
    case type_id::bit: return "BOOLEAN";
    case type_id::tinyint: return "UTINYINT";
    case type_id::smallint: return "SMALLINT";
    case type_id::int_: return "INTEGER";
    case type_id::smallmoney:
    case type_id::money:
    case type_id::decimal: return fmt::format("DECIMAL({},{})", type.precision, type.scale);
    case type_id::real: return "FLOAT";
    case type_id::float_: return "DOUBLE";
    case type_id::date: return "DATE";
    case type_id::datetimeoffset: return "DECIMAL(38,0)";
    default: return type.held_as() == layout::bytes ? "BLOB" : "BIGINT";
  }
}

std::string engine_string(std::string_view text) {
  // The engine's parser stops at a NUL and rewrites unusual blanks, so only plain text is written as it is.
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return plain ? "'" + replace_all(text, "'", "''") + "'"
               : fmt::format("decode(unhex('{}'))", values::to_hex(text));
}

std::string engine_literal(const value& constant, const sql_type& type) {
  if (constant.null) return fmt::format("CAST(NULL AS {})", engine_type(type));
  if (type.held_as() == layout::bytes && !type.is_text()) {
    return fmt::format("unhex('{}')", values::to_hex(constant.bytes));
  }
  const bool as_ticks = type.is_temporal() && type.id != type_id::date;
  const std::string text =
      as_ticks ? values::to_string(values::decimal{constant.exact}) : values::to_text(constant, type);
  return fmt::format("CAST({} AS {})", engine_string(text), engine_type(type));
}

}  // namespace sixty::exec
