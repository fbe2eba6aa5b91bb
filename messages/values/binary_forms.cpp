#include "messages/values/binary_forms.hpp"

#include <algorithm>

#include "messages/base/error.hpp"
#include "messages/values/to_text.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// The first three groups of a uniqueidentifier are stored with their low byte first.
std::string swap_guid_groups(std::string bytes) {
  bytes.resize(16);
  for (const auto& [first, end] : {std::pair(0, 4), std::pair(4, 6), std::pair(6, 8)}) {
    std::reverse(bytes.begin() + first, bytes.begin() + end);
  }
  return bytes;
}

std::string encode_text(std::string_view text, bool is_national) {
  std::string bytes;
  const auto put_unit = [&](char32_t unit) {
    bytes.append({static_cast<char>(unit), static_cast<char>(unit >> 8)});
  };
  while (!text.empty()) {
    const char32_t next = take_character(text);
    if (!is_national) {
      bytes += static_cast<char>(to_code_page(next));
      continue;
    }
    if (next > 0xFFFF) put_unit(0xD7C0 + (next >> 10));
    put_unit(next > 0xFFFF ? 0xDC00 + (next & 0x3FF) : next);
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
  bytes.resize(2 * units + 2);
  for (std::size_t i = 0; i < units; ++i) {
    char32_t next = load<std::uint16_t>(bytes.data(), i);
    const char32_t following = load<std::uint16_t>(bytes.data(), i + 1);
    if (next >> 10 == 0x36 && following >> 10 == 0x37) {
      next = (next - 0xD7C0) << 10 | (following & 0x3FF);
      ++i;
    }
    append_character(text, next >> 11 == 0x1B ? U'\uFFFD' : next);
  }
  return text;
}

int hex_style(style_number style) {
  if (style.value_or(0) < 0 || style.value_or(0) > 2) {
    fail(errc::bad_style, "Binary values convert to and from text in styles 0, 1 and 2.");
  }
  return style.value_or(0);
}

}  // namespace

bool has_binary_form(const sql_type& type) { return type.id <= type_id::bigint; }

void to_binary(const value& given, const sql_type& from, const sql_type& to, style_number style, value& out) {
  if (from.is_exact()) {
    // A number is cut and padded on the left.
    const std::size_t width = width_of(from.held_as());
    out.bytes.assign(to.is_padded() ? to.length : std::min<std::size_t>(width, to.length), '\0');
    for (std::size_t i = 0; i < std::min(width, out.bytes.size()); ++i) {
      out.bytes[out.bytes.size() - 1 - i] = static_cast<char>(given.exact >> 8 * i);
    }
    return;
  }
  if (!from.is_text()) {
    out.bytes = from.is_binary() ? given.bytes : swap_guid_groups(given.bytes);
  } else if (hex_style(style) == 0) {
    out.bytes = encode_text(given.bytes, from.is_national());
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
  } else {
    uint128 bits = 0;
    for (const unsigned char byte : bytes) bits = bits << 8 | byte;
    load_value(to.held_as(), &bits, 0, out);
    if (to.id == type_id::bit) out.exact = out.exact != 0 ? 1 : 0;
  }
}

}  // namespace sixty
