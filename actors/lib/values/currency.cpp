#include "actors/lib/values/currency.hpp"

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::values {

std::string_view currency_at(std::string_view text) {
  if (text.empty() || is_digit(text[0])) return "";
  std::string_view rest = text;
  const char32_t first = take_character(rest);
  constexpr std::u32string_view scattered =
      U"$¢£¤¥\u09F2\u09F3\u0E3F\u17DB\uFDFC\uFE69\uFF04\uFFE0\uFFE1\uFFE5\uFFE6";
  const bool is_currency =
      (first >= U'\u20A0' && first <= U'\u20B1') || scattered.find(first) != std::u32string_view::npos;
  return text.substr(0, is_currency ? text.size() - rest.size() : 0);
}

}  // namespace sixty::values
