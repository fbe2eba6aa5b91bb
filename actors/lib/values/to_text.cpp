#include "actors/lib/values/to_text.hpp"

#include <fmt/core.h>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/variant.hpp"

namespace sixty::values {

std::string to_text(const value& shown, const sql_type& type) {
  if (shown.null) return "NULL";
  if (type.is_variant()) {
    const auto [base, held] = open_variant(shown);
    return to_text(held, base);
  }
  if (type.is_text()) return shown.bytes;
  if (type.is_binary()) return "0x" + to_hex(shown.bytes);
  if (type.is_exact()) return to_string(decimal{shown.exact, type.scale});
  if (type.is_temporal()) return format_moment(to_moment(shown.exact, type), type);
  if (type.id == type_id::real) return fmt::format("{}", static_cast<float>(shown.real));
  if (type.id == type_id::float_) return fmt::format("{}", shown.real);
  std::string guid = to_hex(shown.bytes);
  for (const std::size_t dash : {8, 13, 18, 23}) guid.insert(dash, "-");
  return guid;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string hex;
  for (const unsigned char byte : bytes) hex.append({digits[byte >> 4], digits[byte & 15]});
  return hex;
}

}  // namespace sixty::values
