#include "actors/lib/text/written_numbers.hpp"

#include <algorithm>
#include <array>

#include "messages/base/words.hpp"

namespace sixty::text {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

/// It has nothing but digits and marks, and perhaps a minus before them.
bool is_bare(std::string_view field) {
  return std::ranges::all_of(field.substr(field.starts_with('-') ? 1 : 0),
                             [](char c) { return is_digit(c) || c == '.' || c == ','; });
}

/// Removes the separators, if the number's first digits are in groups of three and it has no others.
bool ungroup(std::string& number, char separator) {
  const std::size_t start = number.find_first_of(digits);
  const std::size_t first = number.find_first_not_of(digits, start);
  if (first == npos || number[first] != separator || first - start > 3 || number[start] == '0' ||
      (start > 0 && (number[start - 1] == '.' || number[start - 1] == ','))) {
    return false;
  }
  std::size_t end = first;
  while (end < number.size() && number[end] == separator) {
    if (std::min(number.find_first_not_of(digits, end + 1), number.size()) != end + 4) return false;
    end += 4;
  }
  if (number.find(separator, end) != npos) return false;
  number.replace(start, end - start, replace_all(number.substr(start, end - start), {&separator, 1}, ""));
  return true;
}

}  // namespace

undressed_number undressed(std::string_view field) {
  undressed_number number{std::string(trim(field))};
  std::string& text = number.text;
  if (is_bare(text)) return number;
  const bool has_plain_space = text.find(' ') != npos;
  for (const std::string_view space : {"\u00A0", "\u202F", "\u2009"}) text = replace_all(text, space, " ");
  text = replace_all(replace_all(trim(text), "\u2212", "-"), "\u2019", "'");
  if (text.size() > 2 && text.starts_with('(') && text.ends_with(')')) {
    text = "-" + text.substr(1, text.size() - 2);
    number.may_be_text = true;
  } else if (text.size() > 1 && text.ends_with('-')) {
    text = "-" + text.substr(0, text.size() - 1);
    number.may_be_text = true;
  }
  if (ungroup(text, ' ') && has_plain_space) number.may_be_text = true;
  ungroup(text, '\'');
  return number;
}

std::string bare_number(std::string_view field) {
  if (is_bare(field)) return std::string(field);
  std::string text = undressed(field).text;
  for (const std::string_view currency : {"$", "£", "€", "¥"}) text = replace_all(text, currency, "");
  return text;
}

bool has_two_readings(std::string_view field) {
  const auto* mark = std::ranges::find_if(field, [](char c) { return c == '.' || c == ','; });
  if (mark == field.end() || std::find_if_not(mark + 1, field.end(), is_digit) - mark != 4) return false;
  const std::string number = bare_number(field);
  return number.find_first_not_of("+-0123456789.,") == npos &&
         values::evident_decimal_mark(number) == decimal_mark::unknown;
}

bool is_doubtfully_grouped(std::string_view field, decimal_mark mark) {
  return field.find(mark == decimal_mark::comma ? '.' : ',') != npos && has_two_readings(field);
}

}  // namespace sixty::text
