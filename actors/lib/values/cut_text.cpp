#include "actors/lib/values/cut_text.hpp"

#include "messages/types/unicode.hpp"

namespace sixty::values {

void cut_text(std::string& text, std::size_t length) {
  const std::size_t kept = text_prefix(text, length).size();
  if (kept == text.size()) return;
  std::string_view rest = std::string_view(text).substr(kept);
  const char32_t next = take_character(rest);
  text.resize(kept);
  if (next > 0xFFFF && text_length(text) < length) append_character(text, 0xD7C0 + (next >> 10));
}

}  // namespace sixty::values
