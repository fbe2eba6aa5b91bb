#include "messages/values/unicode.hpp"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include "messages/base/bytes.hpp"

namespace sixty {
namespace {

/// Bytes 0x80 to 0x9F, which are all that code page 1252 does not share with Unicode.
constexpr std::u32string_view code_page_extras = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";

/// Like take_character, but negative for an invalid sequence.
UChar32 take_checked(std::string_view& text) {
  const auto size = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  std::int32_t used = 0;
  UChar32 character = 0;
  U8_NEXT(text.data(), used, size, character);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro.
  text.remove_prefix(used);
  return character;
}

std::string map_characters(std::string_view text, UChar32 (*map)(UChar32)) {
  std::string mapped;
  while (!text.empty()) append_character(mapped, map(static_cast<UChar32>(take_character(text))));
  return mapped;
}

}  // namespace

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (; text.size() >= sizeof(bits); text.remove_prefix(sizeof(bits))) {
    bits |= load<std::uint64_t>(text.data());
  }
  for (const unsigned char byte : text) bits |= byte;
  return (bits & 0x8080808080808080) == 0;
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    if (take_checked(bytes) < 0) return false;
  }
  return true;
}

char32_t take_character(std::string_view& text) {
  const UChar32 character = take_checked(text);
  return character < 0 ? U'\uFFFD' : static_cast<char32_t>(character);
}

void append_character(std::string& text, char32_t character) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, character);
  text.append(bytes.data(), size);
}

std::size_t text_length(std::string_view text) {
  std::size_t length = 0;
  for (const unsigned char byte : text) length += ((byte & 0xC0) != 0x80 ? 1 : 0) + (byte >= 0xF0 ? 1 : 0);
  return length;
}

std::string_view text_prefix(std::string_view text, std::size_t length) {
  if (text.size() <= length) return text;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t taken = text.size() - rest.size();
    const std::size_t units = take_character(rest) > 0xFFFF ? 2 : 1;
    if (units > length) return text.substr(0, taken);
    length -= units;
  }
  return text;
}

char32_t from_code_page(std::uint8_t byte) {
  return byte >= 0x80 && byte < 0xA0 ? code_page_extras[byte - 0x80] : byte;
}

std::uint8_t to_code_page(char32_t character) {
  if (const auto at = code_page_extras.find(character); at != std::u32string_view::npos) return 0x80 + at;
  return character < 0x80 || (character >= 0xA0 && character <= 0xFF) ? character : '?';
}

std::string to_upper(std::string_view text) { return map_characters(text, u_toupper); }
std::string to_lower(std::string_view text) { return map_characters(text, u_tolower); }

std::string printable(std::string_view bytes) {
  std::string shown;
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const UChar32 character = take_checked(bytes);
    const std::string_view taken = before.substr(0, before.size() - bytes.size());
    if (character == '\n' || character == '\r' || character == '\t') {
      shown += character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t";
    } else if (character < 0 || u_isISOControl(character) != 0) {
      for (const unsigned char byte : taken) shown += fmt::format("\\x{:02X}", byte);
    } else {
      shown += taken;
    }
  }
  return shown;
}

std::string quoted_excerpt(std::string_view bytes) {
  const std::string_view start = text_prefix(bytes, 80);
  return fmt::format("'{}{}'", printable(start), start.size() < bytes.size() ? "..." : "");
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto character = static_cast<UChar32>(take_character(text));
    if (u_charType(character) == U_NON_SPACING_MARK) continue;
    const auto kind = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace sixty
