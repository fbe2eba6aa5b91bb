#include "messages/catalog/external.hpp"

#include <algorithm>

#include "messages/base/words.hpp"

namespace sixty {

std::optional<date_order> external_format::dates() const {
  // The letters of the date's parts, each once, and whether two of them run together.
  std::string parts;
  bool has_joined_parts = false;
  char before = ' ';
  for (const char each : date_format) {
    const bool is_part = each == 'M' || ascii_lower(each) == 'y' || ascii_lower(each) == 'd';
    if (is_part && each != before) {
      parts += ascii_lower(each);
      has_joined_parts |= is_ascii_letter(before);
    }
    // A time is read by its marks.
    if ((ascii_lower(each) == 'h' && before == 'd') || (each == 'm' && ascii_lower(before) == 'h'))
      return std::nullopt;
    before = each;
  }
  if (parts.empty()) return date_format.find("mm") == 0 ? std::nullopt : std::optional(date_order::mdy);
  const auto* found = std::ranges::find(date_order_names, parts);
  if (found == date_order_names.end() || (has_joined_parts && parts != "ymd")) return std::nullopt;
  return static_cast<date_order>(found - date_order_names.begin());
}

}  // namespace sixty
