#pragma once

#include <array>
#include <string_view>

#include "messages/base/bytes.hpp"
#include "messages/types/unicode.hpp"

// Inline steps through UTF-8, for loops over a column.
namespace sixty::values {

constexpr bool is_high(char byte) { return (byte & 0x80) != 0; }
constexpr bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// What `take_character` gives, for valid text.
inline char32_t next_character(const char*& at, const char* end) {
  const auto byte = [&](int i) -> char32_t { return static_cast<unsigned char>(at[i]); };
  char32_t character = byte(0);
  if (character < 0x80) {
    at += 1;
  } else if (character < 0xE0 && end - at >= 2) {
    character = (character & 0x1F) << 6 | (byte(1) & 0x3F);
    at += 2;
  } else if (character < 0xF0 && end - at >= 3) {
    character = (character & 0x0F) << 12 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F);
    at += 3;
  } else {
    std::string_view rest(at, end);
    character = take_character(rest);
    at = rest.data();
  }
  return character;
}

/// The character of up to three bytes that starts there. It reads four.
inline char32_t short_character(const char* at) {
  static constexpr std::array<std::uint8_t, 8> lead_bits{0x7F, 0x7F, 0x7F, 0x7F, 0, 0, 0x1F, 0x0F};
  static constexpr std::array<std::uint8_t, 8> surplus{12, 12, 12, 12, 0, 0, 6, 0};
  const auto bytes = load<std::uint32_t>(at);
  const std::size_t kind = bytes >> 5 & 7;
  return ((bytes & lead_bits[kind]) << 12 | (bytes >> 2 & 0xFC0) | (bytes >> 16 & 0x3F)) >> surplus[kind];
}

/// Whether a combining accent, which is U+0300 to U+036F, starts there.
inline bool is_at_mark(const char* at, const char* end) {
  return end - at >= 2 && (at[0] == '\xCC' || (at[0] == '\xCD' && static_cast<unsigned char>(at[1]) < 0xB0));
}

/// A copy of a text with slack after it, as a column's texts have.
class padded_text {
 public:
  explicit padded_text(std::string_view text) {
    char* const to = text.size() <= short_size ? short_.data() : long_.extend(text.size());
    text.copy(to, text.size());
    std::memset(to + text.size(), 0, byte_buffer::slack);
    view_ = {to, text.size()};
  }
  padded_text(const padded_text&) = delete;
  padded_text& operator=(const padded_text&) = delete;

  std::string_view view() const { return view_; }

 private:
  static constexpr std::size_t short_size = 256;

  std::array<char, short_size + byte_buffer::slack>
      short_;  // NOLINT(*-member-init): only what is set is read.
  byte_buffer long_;
  std::string_view view_;
};

}  // namespace sixty::values
