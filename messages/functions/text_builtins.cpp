#include <algorithm>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/functions/builtin.hpp"
#include "messages/functions/like.hpp"
#include "messages/values/decimal.hpp"
#include "messages/values/from_text.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

using call = const invocation&;
using facts = std::span<const argument_facts>;
constexpr auto npos = std::string_view::npos;

/// The first argument's kind and length, no longer padded.
sql_type varying(facts arguments) {
  sql_type type = arguments[0].type;
  type.id = type.is_binary() ? type_id::varbinary : type.is_national() ? type_id::nvarchar : type_id::varchar;
  return type;
}

/// Long enough for anything short of max, and Unicode if any argument is.
sql_type roomy(facts arguments) {
  sql_type type = varying(arguments);
  if (std::ranges::any_of(arguments, [](const auto& each) { return each.type.is_national(); })) {
    type.id = type_id::nvarchar;
  }
  if (!type.is_max()) type.length = type.length_limit();
  return type;
}

/// No longer than a constant count says.
result_rule at_most(std::size_t count_at) {
  return [=](facts arguments) {
    sql_type type = varying(arguments);
    const value* count = arguments[count_at].constant;
    if (count != nullptr && !type.is_max()) {
      type.length = static_cast<std::int32_t>(std::clamp<int128>(count->exact, 1, type.length));
    }
    return type;
  };
}

std::int64_t length_of(call c, std::string_view text) {
  return static_cast<std::int64_t>(c.types[0].is_text() ? text_length(text) : text.size());
}

/// The bytes of the first argument that come before the character at `position`, counted from 1.
std::size_t bytes_before(call c, int128 position) {
  const auto count = static_cast<std::size_t>(std::clamp<int128>(position - 1, 0, c.text(0).size()));
  return c.types[0].is_text() ? text_prefix(c.text(0), count).size() : count;
}

std::int64_t count_at(call c, std::size_t i) {
  if (c.integer(i) < 0) {
    fail(errc::bad_length_argument, "Invalid length parameter passed to LEFT, RIGHT or SUBSTRING.");
  }
  return c.integer(i);
}

void give_between(call c, int128 first, int128 end) {
  const std::size_t start = bytes_before(c, first);
  c.give(c.text(0).substr(start, bytes_before(c, end) - start));
}

void check_size(int128 bytes) {
  if (bytes > max_value_size) {
    fail(errc::overflow, "A text would be longer than the limit of {}.", readable_size(max_value_size));
  }
}

/// The size of the start of `text` that is `sought`, character for character, or npos.
std::size_t match_at(std::string_view text, std::string_view sought, collation rules) {
  const std::size_t size = text.size();
  while (!sought.empty()) {
    if (text.empty() || !same_character(take_character(text), take_character(sought), rules)) return npos;
  }
  return size - text.size();
}

void char_index(call c) {
  std::string_view rest = c.text(1);
  std::int64_t position = 1;
  for (; !rest.empty() && !c.text(0).empty(); position += take_character(rest) > 0xFFFF ? 2 : 1) {
    if ((!c.has(2) || position >= c.integer(2)) && match_at(rest, c.text(0), c.types[0].rules) != npos) {
      return c.give(position);
    }
  }
  c.give(0);
}

void pattern_index(call c) {
  const bool floats = c.text(0).starts_with('%');
  const like_pattern pattern(
      c.text(0).substr(std::min(c.text(0).find_first_not_of('%'), c.text(0).size() - (floats ? 1 : 0))),
      std::nullopt, c.types[0].rules);
  std::string_view rest = c.text(1);
  for (std::int64_t position = 1; position == 1 || (floats && !rest.empty());
       position += take_character(rest) > 0xFFFF ? 2 : 1) {
    if (pattern.matches(rest)) return c.give(position);
    if (rest.empty()) break;
  }
  c.give(0);
}

void replace(call c) {
  std::string made;
  for (std::string_view rest = c.text(0); !rest.empty(); check_size(made.size())) {
    if (const std::size_t size = c.text(1).empty() ? npos : match_at(rest, c.text(1), c.types[0].rules);
        size != npos) {
      made += c.text(2);
      rest.remove_prefix(size);
    } else {
      append_character(made, take_character(rest));
    }
  }
  c.give(made);
}

void repeat(call c, std::string_view text, std::int64_t times) {
  if (times < 0) return c.give_null();
  if (!c.result.is_max() && !text.empty()) {
    times = std::min<std::int64_t>(times, c.result.length / text_length(text));
  }
  check_size(int128{times} * text.size());
  std::string made;
  for (; times > 0 && !text.empty(); --times) made += text;
  c.give(made);
}

void reverse(call c) {
  std::string made(c.text(0));
  std::size_t end = made.size();
  for (std::string_view rest = c.text(0); !rest.empty();) {
    const std::string_view before = rest;
    take_character(rest);
    end -= before.size() - rest.size();
    before.copy(made.data() + end, before.size() - rest.size());
  }
  c.give(made);
}

void stuff(call c) {
  if (c.integer(1) < 1 || c.integer(1) > length_of(c, c.text(0)) || c.integer(2) < 0) return c.give_null();
  c.give(fmt::format("{}{}{}", c.text(0).substr(0, bytes_before(c, c.integer(1))), c.text(3),
                     c.text(0).substr(bytes_before(c, int128{c.integer(1)} + c.integer(2)))));
}

void quote_name(call c) {
  constexpr std::string_view pairs = "[]()<>{}''\"\"``";
  const auto at = pairs.find(c.has(1) && !c.text(1).empty() ? c.text(1)[0] : '[');
  if (at == npos || text_length(c.text(0)) > 128) return c.give_null();
  const std::string closing(1, pairs[at | 1]);
  c.give(pairs[at & ~std::size_t{1}] + replace_all(c.text(0), closing, closing + closing) + closing);
}

void str(call c) {
  const std::int64_t width = c.has(1) ? c.integer(1) : 10;
  const std::int64_t places = c.has(2) ? c.integer(2) : 0;
  if (width < 1 || width > 8000 || places < 0) return c.give_null();
  for (auto shown = static_cast<int>(std::min<std::int64_t>(places, 16)); shown >= 0; --shown) {
    const auto units = from_double(c.real(0), shown, rounding::half_away_from_zero);
    const std::string text =
        units ? to_string(decimal{*units, shown}) : fmt::format("{:.{}f}", c.real(0), shown);
    if (std::cmp_less_equal(text.size(), width)) return c.give(std::string(width - text.size(), ' ') + text);
  }
  c.give(std::string(width, '*'));
}

std::string soundex(std::string_view text) {
  constexpr std::string_view codes = "0123012-02245501262301-202";  // H and W do not part two equal codes.
  text = text.substr(0, std::ranges::find_if_not(text, is_ascii_letter) - text.begin());
  std::string made = ascii_upper(text.substr(0, 1));
  char last = text.empty() ? '0' : codes[ascii_lower(text[0]) - 'a'];
  for (const char letter : text.substr(made.size())) {
    const char code = codes[ascii_lower(letter) - 'a'];
    if (code != '-' && std::exchange(last, code) != code && code != '0') made += code;
  }
  made.resize(4, '0');
  return made;
}

void character(call c, bool is_national) {
  const std::int64_t code = c.integer(0);
  if (code < 0 || code > (is_national ? 0xFFFF : 0xFF) || (code >= 0xD800 && code <= 0xDFFF)) {
    return c.give_null();
  }
  std::string made;
  append_character(
      made, is_national ? static_cast<char32_t>(code) : from_code_page(static_cast<std::uint8_t>(code)));
  c.give(made);
}

void first_code(call c, bool is_national) {
  std::string_view text = c.text(0);
  if (text.empty()) return c.give_null();
  const char32_t first = take_character(text);
  c.give(!is_national ? to_code_page(first) : first > 0xFFFF ? 0xD7C0 + (first >> 10) : first);
}

std::size_t data_length(const value& given, const sql_type& type) {
  if (type.is_text()) return text_length(given.bytes) * (type.is_national() ? 2 : 1);
  return type.is_binary() ? given.bytes.size() : type.declared_size();
}

void is_numeric(call c) {
  const auto reads_as = [&](type_id id) {
    value ignored;
    return read_cast(c.text(0), sql_type::of(id), ignored) == text_fault::none;
  };
  c.give(c.types[0].is_number() || (c.types[0].is_text() && !trim(c.text(0)).empty() &&
                                    (reads_as(type_id::float_) || reads_as(type_id::money)))
             ? 1
             : 0);
}

void parse_name(call c) {
  std::vector<std::string> parts(1);
  bool in_brackets = false;
  for (const char next : c.text(0)) {
    if (next == (in_brackets ? ']' : '[')) {
      in_brackets = !in_brackets;
    } else if (next == '.' && !in_brackets) {
      parts.emplace_back();
    } else {
      parts.back() += next;
    }
  }
  const auto from_end = static_cast<std::size_t>(c.integer(1));
  if (parts.size() > 4 || from_end < 1 || from_end > parts.size() || parts[parts.size() - from_end].empty()) {
    return c.give_null();
  }
  c.give(parts[parts.size() - from_end]);
}

void difference(call c) {
  const std::string left = soundex(c.text(0));
  const std::string right = soundex(c.text(1));
  if (left == right) return c.give(4);
  // One for the same letter, and one for each of the right's digits that the left has, in a row if possible.
  int alike = left[0] == right[0] ? 1 : 0;
  const auto left_has = [&](std::size_t at, std::size_t size) {
    return left.find(right.substr(at, size), 1) != npos;
  };
  if (left_has(1, 3)) return c.give(alike + 3);
  if (left_has(1, 2) || left_has(2, 2)) return c.give(alike + 2);
  for (std::size_t at = 1; at < right.size(); ++at) alike += left_has(at, 1) ? 1 : 0;
  c.give(alike);
}

/// The position of `sought` among the characters of `text`, or npos.
std::size_t place_among(std::string_view text, char32_t sought, collation rules) {
  for (std::size_t place = 0; !text.empty(); ++place) {
    if (same_character(take_character(text), sought, rules)) return place;
  }
  return npos;
}

/// Removes the characters of the second argument, or blanks.
void trim_ends(call c, bool at_start, bool at_end) {
  const std::string_view text = c.text(0);
  std::size_t first = npos;
  std::size_t end = 0;
  if (!c.has(1)) std::tie(first, end) = std::pair(text.find_first_not_of(' '), trim_end(text).size());
  for (std::string_view rest = text; c.has(1) && !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    if (place_among(c.text(1), take_character(rest), c.types[0].rules) != npos) continue;
    first = std::min(first, start);
    end = text.size() - rest.size();
  }
  c.give(first == npos ? "" : text.substr(0, at_end ? end : npos).substr(at_start ? first : 0));
}

void translate(call c) {
  const auto characters = [](std::string_view text) {
    std::u32string all;
    while (!text.empty()) all += take_character(text);
    return all;
  };
  const std::u32string replacements = characters(c.text(2));
  if (characters(c.text(1)).size() != replacements.size()) {
    fail(errc::unequal_lengths, "The second and third arguments of TRANSLATE have to be equally long.");
  }
  std::string made;
  for (const char32_t next : characters(c.text(0))) {
    const std::size_t place = place_among(c.text(1), next, c.types[0].rules);
    append_character(made, place == npos ? next : replacements[place]);
  }
  c.give(made);
}

void without_brackets(call c) {
  std::string name(c.text(0));
  std::erase_if(name, [](char next) { return next == '[' || next == ']' || next == '"'; });
  c.give(name);
}

}  // namespace

std::vector<builtin> text_builtins() {
  const result_rule integer = always(type_id::int_);
  return {
      {"ASCII", "T", integer, [](call c) { first_code(c, false); }},
      {"CHAR", "I", always(type_id::char_), [](call c) { character(c, false); }},
      {"CHARINDEX", "TTl", position_in(1), char_index},
      {"DATALENGTH", "A", position_in(0), [](call c) { c.give(data_length(c.given[0], c.types[0])); }},
      {"DIFFERENCE", "TT", integer, difference},
      {"ISNUMERIC", "A", integer, is_numeric},
      {"LEFT", "TL", at_most(1), [](call c) { give_between(c, 1, int128{count_at(c, 1)} + 1); }},
      {"LEN", "B", position_in(0), [](call c) { c.give(length_of(c, trim_end(c.text(0)))); }},
      {"LOWER", "T", varying, [](call c) { c.give(to_lower(c.text(0))); }},
      {"LTRIM", "Tt", varying, [](call c) { trim_ends(c, true, false); }},
      {"NCHAR", "I", always(type_id::nchar), [](call c) { character(c, true); }},
      {"PARSENAME", "TI", always(type_id::nvarchar, 128), parse_name},
      {"PATINDEX", "TT", position_in(1), pattern_index},
      {"QUOTENAME", "Tt", always(type_id::nvarchar, 258), quote_name},
      {"REPLACE", "TTT", roomy, replace},
      {"REPLICATE", "TL", roomy, [](call c) { repeat(c, c.text(0), c.integer(1)); }},
      {"REVERSE", "T", varying, reverse},
      {"RIGHT", "TL", at_most(1),
       [](call c) { give_between(c, length_of(c, c.text(0)) - count_at(c, 1) + 1, max_value_size + 1); }},
      {"RTRIM", "Tt", varying, [](call c) { trim_ends(c, false, true); }},
      {"SOUNDEX", "T", always(type_id::varchar, 5), [](call c) { c.give(soundex(c.text(0))); }},
      {"SPACE", "I", always(type_id::varchar, 8000), [](call c) { repeat(c, " ", c.integer(0)); }},
      {"STR", "Fii", always(type_id::varchar, 8000), str},
      {"STUFF", "TLLT", roomy, stuff},
      {"SUBSTRING", "BLL", at_most(2),
       [](call c) { give_between(c, c.integer(1), int128{c.integer(1)} + count_at(c, 2)); }},
      {"TRANSLATE", "TTT", roomy, translate},
      {"TRIM", "Tt", varying, [](call c) { trim_ends(c, true, true); }},
      {"UNICODE", "T", integer, [](call c) { first_code(c, true); }},
      {"UPPER", "T", varying, [](call c) { c.give(to_upper(c.text(0))); }},
      {"without_brackets", "T", varying, without_brackets},
  };
}

}  // namespace sixty
