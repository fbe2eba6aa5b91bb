#include <fmt/format.h>
#include <gmpxx.h>

#include <algorithm>
#include <cmath>

#include "actors/lib/segment/byte_cursor.hpp"
#include "actors/lib/segment/plain_values.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::parquet {
namespace {

using kind = leaf_type::kind;

std::string digits_of_big_endian(std::string_view plain) {
  if (const auto units = big_endian_in(plain)) return fmt::format("{}", *units);
  require(plain.size() <= 8 * kibibyte, "a decimal is impossibly long");
  mpz_class units;
  mpz_import(units.get_mpz_t(), plain.size(), 1, 1, 0, 0, plain.data());
  if ((plain[0] & 0x80) != 0) units -= mpz_class(1) << 8 * plain.size();
  return units.get_str();
}

std::string with_point(std::string digits, std::size_t scale) {
  if (scale == 0) return digits;
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  if (digits.size() - sign <= scale) digits.insert(sign, scale + 1 - (digits.size() - sign), '0');
  return digits.insert(digits.size() - scale, ".");
}

float float16_in(std::string_view plain) {
  const auto bits = load<std::uint16_t>(plain.data());
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

template <class Float>
std::string spelt_float(Float number) {
  if (std::isnan(number)) return "nan";
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

/// Of any year, so that one that is out of range can be shown.
std::string spelt_date(std::int64_t days) {
  constexpr std::int64_t days_in_400_years = 146'097;
  const std::int64_t cycles = days / days_in_400_years;
  const values::civil_date date = values::moment{values::days_to_ticks(days % days_in_400_years)}.date();
  return fmt::format("{:04}-{:02}-{:02}", date.year + 400 * cycles, date.month, date.day);
}

std::string spelt_time(std::int64_t hours, std::int64_t nanoseconds) {
  const std::int64_t seconds = nanoseconds / 1'000'000'000;
  std::string text = fmt::format("{:02}:{:02}:{:02}.{:09}", hours + seconds / 3600, seconds / 60 % 60,
                                 seconds % 60, nanoseconds % 1'000'000'000);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string spelt_interval(std::string_view plain) {
  const auto months = load<std::uint32_t>(plain.data(), 0);
  const std::int64_t milliseconds = load<std::uint32_t>(plain.data(), 2);
  std::string text;
  for (const auto& [count, unit] : {std::pair(months / 12, "year"), std::pair(months % 12, "month"),
                                    std::pair(load<std::uint32_t>(plain.data(), 1), "day")}) {
    if (count > 0) text += fmt::format("{} {}{} ", count, unit, count == 1 ? "" : "s");
  }
  if (milliseconds > 0 || text.empty()) return text + spelt_time(0, milliseconds * 1'000'000);
  text.pop_back();
  return text;
}

std::string spelt_uuid(std::string_view plain) {
  std::string text = fmt::format("{:032x}", static_cast<uint128>(big_endian_at(plain.data())));
  for (const std::size_t place : {20, 16, 12, 8}) text.insert(place, "-");
  return text;
}

std::string spelt_instant(std::string_view plain, const leaf_type& type, bool shows_offset) {
  const auto [days, nanoseconds] = instant_in(plain, type);
  if (type.meaning == kind::date) return spelt_date(days);
  if (type.meaning == kind::time) return spelt_time(days * 24, nanoseconds);
  return spelt_date(days) + ' ' + spelt_time(0, nanoseconds) + (type.is_utc && shows_offset ? "+00:00" : "");
}

/// Bytes are spelt in hex.
std::string spelt(std::string_view plain, const leaf_type& type, bool shows_offset) {
  switch (type.meaning) {
    case kind::boolean: return plain[0] != 0 ? "1" : "0";
    case kind::signed_units: return with_point(std::to_string(signed_in(plain)), type.scale);
    case kind::unsigned_units: return std::to_string(unsigned_in(plain));
    case kind::big_endian_units: return with_point(digits_of_big_endian(plain), type.scale);
    case kind::float16: return spelt_float(float16_in(plain));
    case kind::float32: return spelt_float(load<float>(plain.data()));
    case kind::float64: return spelt_float(load<double>(plain.data()));
    case kind::date:
    case kind::time:
    case kind::timestamp:
    case kind::int96: return spelt_instant(plain, type, shows_offset);
    case kind::interval: return spelt_interval(plain);
    case kind::uuid: return spelt_uuid(plain);
    default: return "0x" + values::to_hex(plain);
  }
}

}  // namespace

void leaf_type::spell(std::string_view plain, const sql_type& column, byte_buffer& out) const {
  // Text that goes to a binary column is taken for hex digits, unless it is no text after all.
  if (is_verbatim_for(column) || (meaning == kind::text && is_utf8(plain))) return out.append(plain);
  out.append(spelt(plain, *this, !column.is_temporal()));
}

void leaf_type::spell_as_json(std::string_view plain, byte_buffer& out) const {
  if (meaning == kind::boolean) return out.append(plain[0] != 0 ? "true" : "false");
  if (meaning == kind::text || (meaning == kind::unannotated && is_utf8(plain)))
    return put_json_string(plain, out);
  const std::string text = spelt(plain, *this, true);
  // JSON has no number for nan or inf.
  if (meaning <= kind::float64 && text.find('n') == std::string::npos) return out.append(text);
  put_json_string(text, out);
}

void put_json_string(std::string_view text, byte_buffer& out) {
  constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  const auto needs_escape = [](unsigned char next) { return next < ' ' || next == '"' || next == '\\'; };
  out.push('"');
  while (true) {
    const std::size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
    out.append(text.substr(0, plain));
    if (plain == text.size()) break;
    const std::size_t known = escaped.find(text[plain]);
    out.push('\\');
    out.append(known < escaped.size() ? std::string(1, letters[known])
                                      : fmt::format("u{:04X}", int{text[plain]}));
    text.remove_prefix(plain + 1);
  }
  out.push('"');
}

}  // namespace sixty::parquet
