#include "actors/lib/values/binary_forms.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/to_text.hpp"
#include "actors/lib/values/utf8.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::values {
namespace {

/// The first three groups of a uniqueidentifier are stored with their low byte first.
std::string swap_guid_groups(std::string bytes) {
  bytes.resize(16);
  for (const auto& [first, end] : {std::pair(0, 4), std::pair(4, 6), std::pair(6, 8)}) {
    std::reverse(bytes.begin() + first, bytes.begin() + end);
  }
  return bytes;
}

std::string decode_text(std::string bytes, bool is_national) {
  std::string text;
  if (!is_national) {
    for (const char byte : bytes) append_character(text, from_code_page(static_cast<std::uint8_t>(byte)));
    return text;
  }
  const std::size_t units = (bytes.size() + 1) / 2;
  bytes.resize(2 * units);
  for (std::size_t i = 0; i < units; ++i) append_character(text, load<std::uint16_t>(bytes.data(), i));
  return text;
}

int hex_style(style_number style) {
  if (style.value_or(0) < 0 || style.value_or(0) > 2) {
    fail(errc::style_not_supported, "Binary values convert to and from text in styles 0, 1 and 2.");
  }
  return style.value_or(0);
}

std::string low_byte_first(uint128 bits, std::size_t size) {
  std::string bytes;
  for (; bytes.size() < size; bits >>= 8) bytes += static_cast<char>(bits);
  return bytes;
}

std::string high_byte_first(uint128 bits, std::size_t size) {
  std::string bytes = low_byte_first(bits, size);
  std::ranges::reverse(bytes);
  return bytes;
}

/// Removes up to `size` bytes, which have the low byte first.
uint128 take_number(std::string_view& bytes, std::size_t size) {
  size = std::min(size, bytes.size());
  uint128 bits = 0;
  for (std::size_t i = size; i > 0; --i) bits = bits << 8 | static_cast<std::uint8_t>(bytes[i - 1]);
  bytes.remove_prefix(size);
  return bits;
}

/// datetime counts the day's time in these, and smalldatetime in minutes.
std::int64_t steps_per_minute(const sql_type& type) { return type.id == type_id::datetime ? 300 * 60 : 1; }

std::size_t time_size(int scale) {
  return sql_type{type_id::time, 0, static_cast<std::uint8_t>(scale)}.declared_size();
}

/// Its precision, scale, a zero and its sign, then as many groups of four bytes as its digits need.
std::string decimal_bytes(int128 units, const sql_type& type) {
  const auto size = static_cast<uint128>(units < 0 ? -units : units);
  std::size_t groups = 1;
  while (groups < 4 && size >> 32 * groups != 0) ++groups;
  return std::string{static_cast<char>(type.precision), static_cast<char>(type.scale), 0,
                     static_cast<char>(units >= 0)} +
         low_byte_first(size, 4 * groups);
}

/// Of a number, a datetime or a smalldatetime.
std::string number_bytes(const value& given, const sql_type& type) {
  const std::size_t size = type.declared_size();
  if (type.id == type_id::decimal) return decimal_bytes(given.exact, type);
  if (type.id == type_id::float_) return high_byte_first(std::bit_cast<std::uint64_t>(given.real), size);
  if (type.id == type_id::real)
    return high_byte_first(std::bit_cast<std::uint32_t>(static_cast<float>(given.real)), size);
  if (type.is_exact()) return high_byte_first(given.exact, size);
  const moment when = to_moment(given.exact, type);
  const std::int64_t steps =
      (when.time_of_day() * steps_per_minute(type) + ticks_per_minute / 2) / ticks_per_minute;
  return high_byte_first(when.ticks / ticks_per_day - base_date_ticks / ticks_per_day, size / 2) +
         high_byte_first(steps, size / 2);
}

/// The scale and the time, the day, and the offset, as far as the type has them. They are in UTC.
std::string moment_bytes(int128 stored, const sql_type& type) {
  const moment utc{utc_ticks(stored, type)};
  std::string bytes;
  if (type.id != type_id::date) {
    bytes = static_cast<char>(type.scale) +
            low_byte_first(utc.time_of_day() / powers_of_ten[7 - type.scale], time_size(type.scale));
  }
  if (type.id != type_id::time) bytes += low_byte_first(utc.ticks / ticks_per_day, 3);
  if (type.id == type_id::datetimeoffset) bytes += low_byte_first(to_moment(stored, type).offset_minutes, 2);
  return bytes;
}

/// Of bytes that have the high one first.
uint128 last_bits(std::string_view bytes) {
  uint128 bits = 0;
  for (const unsigned char byte : bytes) bits = bits << 8 | byte;
  return bits;
}

/// Of a bit, an integer or money.
void read_units(uint128 bits, const sql_type& type, value& out) {
  layout held = type.held_as();
  if (type.is_money()) held = type.id == type_id::money ? layout::i64 : layout::i32;
  load_value(held, &bits, 0, out);
  if (type.id == type_id::bit) out.exact = out.exact != 0 ? 1 : 0;
}

void read_decimal(std::string_view bytes, const sql_type& type, value& out) {
  std::string_view rest = bytes.substr(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  const bool is_whole = rest.size() >= 8;
  const uint128 precision = take_number(rest, 1);
  const uint128 scale = take_number(rest, 1);
  const bool is_positive = take_number(rest, 2) >> 8 != 0;
  const auto size = static_cast<int128>(take_number(rest, 16));
  if (!is_whole || precision > sql_type::max_precision || scale > precision || size < 0) {
    fail(errc::bad_number, "The binary value 0x{} is not a decimal.", to_hex(bytes.substr(0, 20)));
  }
  set_exact(rescale({is_positive ? size : -size, static_cast<int>(scale)}, type.scale), type, out);
}

std::optional<int128> read_day_count(uint128 bits, const sql_type& type) {
  const bool is_long = type.id == type_id::datetime;
  const std::int64_t days =
      is_long ? static_cast<std::int32_t>(bits >> 32) : static_cast<std::uint16_t>(bits >> 16);
  const std::int64_t steps = is_long ? static_cast<std::uint32_t>(bits) : static_cast<std::uint16_t>(bits);
  const std::int64_t time = steps * ticks_per_minute / steps_per_minute(type);
  if (time >= ticks_per_day || std::abs(days) > 4'000'000) return std::nullopt;
  return from_moment({base_date_ticks + days * ticks_per_day + time}, type);
}

std::optional<int128> read_moment_bytes(std::string_view bytes, const sql_type& type) {
  sql_type written = type;
  if (type.id != type_id::date) written.scale = static_cast<std::uint8_t>(take_number(bytes, 1));
  if (written.scale > 7 || std::cmp_less(bytes.size(), written.declared_size())) return std::nullopt;
  const uint128 units = type.id == type_id::date ? 0 : take_number(bytes, time_size(written.scale));
  const uint128 time = units * powers_of_ten[7 - written.scale];
  const uint128 days = type.id == type_id::time ? 0 : take_number(bytes, 3);
  const int offset =
      type.id == type_id::datetimeoffset ? static_cast<std::int16_t>(take_number(bytes, 2)) : 0;
  if (time >= ticks_per_day || days > 4'000'000 || std::abs(offset) > 14 * 60) return std::nullopt;
  return from_moment(
      {static_cast<std::int64_t>(days * ticks_per_day + time) + offset * ticks_per_minute, offset}, type);
}

}  // namespace

std::string_view encoded_text(std::string_view text, bool is_national, std::string& scratch) {
  if (!is_national && is_ascii(text)) return text;
  if (scratch.size() < 2 * text.size()) scratch.resize(2 * text.size());
  char* to = scratch.data();
  const auto put_unit = [&](char32_t unit) {
    store(to, 0, static_cast<std::uint16_t>(unit));
    to += 2;
  };
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    const char32_t next = next_character(at, end);
    if (!is_national) {
      *to++ = static_cast<char>(next < 0x80 ? next : to_code_page(next));
      continue;
    }
    if (next > 0xFFFF) put_unit(0xD7C0 + (next >> 10));
    put_unit(next > 0xFFFF ? 0xDC00 + (next & 0x3FF) : next);
  }
  return {scratch.data(), to};
}

void to_binary(const value& given, const sql_type& from, const sql_type& to, style_number style, value& out) {
  if (from.is_number() || from.counts_days()) {
    // These are cut and padded on the left.
    out.bytes = number_bytes(given, from);
    const std::size_t length = to.is_max() ? out.bytes.size() : to.length;
    if (length < out.bytes.size()) out.bytes.erase(0, out.bytes.size() - length);
    if (to.is_padded()) out.bytes.insert(0, length - out.bytes.size(), '\0');
    return;
  }
  if (from.is_temporal()) {
    out.bytes = moment_bytes(given.exact, from);
    if (!to.is_max() && std::cmp_greater(out.bytes.size(), to.length)) {
      fail(errc::truncated, "String or binary data would be truncated: a {} takes {} bytes.", from.name(),
           out.bytes.size());
    }
  } else if (!from.is_text()) {
    out.bytes = from.is_binary() ? given.bytes : swap_guid_groups(given.bytes);
  } else if (hex_style(style) == 0) {
    std::string scratch;
    out.bytes = encoded_text(given.bytes, from.is_national(), scratch);
  } else if (const std::string_view hex = given.bytes;
             (style == 1 && !hex.starts_with("0x")) || !read_hex(hex.substr(style == 1 ? 2 : 0), out.bytes)) {
    fail(errc::bad_number, "{} is not hex in style {}.", quoted_excerpt(hex), hex_style(style));
  }
  if (!to.is_max() && std::cmp_greater(out.bytes.size(), to.length)) out.bytes.resize(to.length);
  pad(out.bytes, to);
}

void from_binary(std::string_view bytes, const sql_type& to, style_number style, value& out) {
  if (to.is_text()) {
    out.bytes = hex_style(style) == 0 ? decode_text(std::string(bytes), to.is_national())
                                      : (style == 1 ? "0x" : "") + to_hex(bytes);
  } else if (to.id == type_id::uniqueidentifier) {
    out.bytes = swap_guid_groups(std::string(bytes));
  } else if (to.id == type_id::decimal) {
    read_decimal(bytes, to, out);
  } else if (to.is_temporal()) {
    const auto stored =
        to.counts_days() ? read_day_count(last_bits(bytes), to) : read_moment_bytes(bytes, to);
    if (!stored) {
      fail(to.counts_days() ? errc::bad_binary_datetime : errc::bad_date,
           "The binary value 0x{} is not a {}.", to_hex(bytes.substr(0, 20)), name_of(to.id));
    }
    out.exact = *stored;
  } else {
    read_units(last_bits(bytes), to, out);
  }
}

}  // namespace sixty::values
