#include <algorithm>
#include <utility>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/checksums.hpp"
#include "actors/lib/functions/like.hpp"
#include "actors/lib/functions/soundex.hpp"
#include "actors/lib/values/compare_text.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/from_text.hpp"
#include "actors/lib/values/text_search.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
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

/// If it is written as a number.
std::optional<int128> fixed_count(const argument_facts& argument) {
  if (argument.constant == nullptr || argument.constant->null) return std::nullopt;
  return argument.constant->exact;
}

sql_type shortened(sql_type type, int128 length) {
  if (!type.is_max()) type.length = static_cast<std::int32_t>(std::clamp<int128>(length, 1, type.length));
  return type;
}

/// No longer than the last argument says.
sql_type at_most(facts arguments) {
  const auto count = fixed_count(arguments.back());
  if (count && *count < 0) {
    fail(errc::negative_length, "Invalid length parameter passed to LEFT, RIGHT or SUBSTRING.");
  }
  return count ? shortened(varying(arguments), *count) : varying(arguments);
}

sql_type repeated_type(facts arguments) {
  const auto count = fixed_count(arguments[1]);
  return count ? shortened(roomy(arguments), *count * arguments[0].type.length) : roomy(arguments);
}

sql_type blanks_type(facts arguments) {
  const sql_type longest = sql_type::sized(type_id::varchar, 8000);
  return shortened(longest, fixed_count(arguments[0]).value_or(longest.length));
}

sql_type stuffed_type(facts arguments) {
  sql_type type = arguments[0].type.is_binary() ? roomy(arguments.first(1)) : roomy(arguments);
  if (arguments[3].type.is_max()) type.length = sql_type::max_length;
  const int128 whole = arguments[0].type.length;
  const int128 most_left = std::max<int128>(whole - fixed_count(arguments[2]).value_or(0), 0);
  // A shorter text than its type allows loses no more than its end.
  const int128 most_before = std::clamp<int128>(fixed_count(arguments[1]).value_or(whole) - 1, 0, whole);
  const int bytes_each = type.is_binary() && arguments[3].type.is_national() ? 2 : 1;
  return shortened(type, std::max(most_left, most_before) + bytes_each * arguments[3].type.length);
}

bool has_national(call c) { return std::ranges::any_of(c.types, &sql_type::is_national); }

/// One Unicode argument makes Unicode of them all.
collation rules_of(call c) { return c.types[0].rules.for_text(has_national(c)); }

/// An argument as it would be if it were of the same kind, text or binary, as `wanted`.
std::string as_kind_of(call c, std::size_t i, const sql_type& wanted) {
  if (wanted.is_binary()) return stored_bytes(c.text(i), c.types[i]);
  if (c.types[i].is_text()) return std::string(c.text(i));
  sql_type whole = wanted;
  whole.id = wanted.is_national() ? type_id::nvarchar : type_id::varchar;
  whole.length = sql_type::max_length;
  value converted;
  values::convert(c.given[i], c.types[i], whole, converted);
  return std::move(converted.bytes);
}

/// Lets a function take each half of a surrogate pair as a character, as SQL Server does.
std::function<void(call)> by_halves(void (*compute)(call)) {
  return [compute](call c) {
    const auto is_split = [&](std::size_t i) { return c.types[i].is_text() && has_surrogates(c.text(i)); };
    bool splits_any = false;
    for (std::size_t i = 0; i < c.given.size(); ++i) splits_any |= is_split(i);
    if (!splits_any) return compute(c);
    std::vector<value> halves(c.given.begin(), c.given.end());
    for (std::size_t i = 0; i < halves.size(); ++i) {
      if (is_split(i)) halves[i].bytes = in_halves(c.text(i));
    }
    compute({halves, c.types, c.result, c.out});
    if (c.result.is_text()) c.out.bytes = with_halves_joined(c.out.bytes);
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
    fail(errc::bad_length_argument, "Invalid length parameter passed to LEFT or SUBSTRING.");
  }
  return c.integer(i);
}

void give_between(call c, int128 first, int128 end) {
  const std::size_t start = bytes_before(c, first);
  c.give(c.text(0).substr(start, bytes_before(c, end) - start));
}

void left(call c) { give_between(c, 1, int128{count_at(c, 1)} + 1); }
void substring(call c) { give_between(c, c.integer(1), int128{c.integer(1)} + count_at(c, 2)); }

void right(call c) {
  if (c.integer(1) < 0) fail(errc::negative_length, "Invalid length parameter passed to RIGHT.");
  give_between(c, length_of(c, c.text(0)) - c.integer(1) + 1, max_value_size + 1);
}

values::sought_text::match first_match(const values::sought_text& sought, const char* from, const char* end) {
  return vectors::with_blocks([&]<class Blocks>(Blocks) { return sought.find<Blocks>(from, end); });
}

void char_index(call c) {
  const auto skipped = static_cast<std::size_t>(c.has(2) && c.integer(2) > 0 ? c.integer(2) - 1 : 0);
  if (c.types[0].is_binary() && c.types[1].is_binary()) {
    const std::size_t found = c.text(0).empty() ? npos : c.text(1).find(c.text(0), skipped);
    return c.give(found == npos ? 0 : found + 1);
  }
  const sql_type& text_type = c.types[c.types[0].is_text() ? 0 : 1];
  const collation rules = text_type.rules.for_text(has_national(c));
  const std::string sought = as_kind_of(c, 0, text_type);
  const std::string converted = c.types[1].is_binary() ? as_kind_of(c, 1, text_type) : std::string();
  const std::string_view text = c.types[1].is_binary() ? converted : c.text(1);
  const values::padded_text padded(text);
  const char* const start = padded.view().data();
  const char* const found = first_match({sought, values::weight_table::of(rules)},
                                        start + text_prefix(text, skipped).size(), start + text.size())
                                .start;
  c.give(found == nullptr ? 0 : text_length({start, found}) + 1);
}

void pattern_index(call c) {
  c.give(like_pattern(c.text(0), std::nullopt, c.types[0].rules, has_national(c)).position_in(c.text(1)));
}

void replace(call c) {
  const values::sought_text sought(c.text(1), values::weight_table::of(rules_of(c)));
  const values::padded_text padded(c.text(0));
  const char* at = padded.view().data();
  const char* const end = at + c.text(0).size();
  std::string made;
  for (auto found = first_match(sought, at, end); found.start != nullptr;
       found = first_match(sought, at, end)) {
    check_text_size(made.append(at, found.start - at).append(c.text(2)).size());
    at = found.end;
  }
  check_text_size(made.append(at, end - at).size());
  c.give(made);
}

void repeat(call c, std::string_view text, std::int64_t times) {
  if (times < 0) return c.give_null();
  if (!c.result.is_max() && !text.empty()) {
    times = std::min<std::int64_t>(times, c.result.length / text_length(text));
  }
  check_text_size(int128{times} * text.size());
  std::string& made = c.out.bytes;
  made.clear();
  made.reserve(times * text.size());
  const bool may_join_halves = has_surrogates(text);
  for (std::int64_t done = 0; done < times && !text.empty();) {
    const std::int64_t more = may_join_halves ? 0 : std::min(done, times - done);
    append_text(made, more == 0 ? text : std::string_view(made).substr(0, more * text.size()));
    done += std::max<std::int64_t>(more, 1);
  }
}

void reverse(call c) {
  const std::string_view text = c.text(0);
  std::string& made = c.out.bytes;
  made.assign(text.rbegin(), text.rend());
  // That has turned the bytes of each character round too.
  for (auto at = made.begin();
       (at = std::find_if(at, made.end(), values::continues_character)) != made.end();) {
    const auto lead = std::find_if_not(at, made.end() - 1, values::continues_character);
    std::reverse(std::exchange(at, lead + 1), lead + 1);
  }
}

void stuff(call c) {
  if (c.integer(1) < 1 || c.integer(1) > length_of(c, c.text(0)) || c.integer(2) < 0) return c.give_null();
  const std::string made =
      fmt::format("{}{}{}", c.text(0).substr(0, bytes_before(c, c.integer(1))), as_kind_of(c, 3, c.result),
                  c.text(0).substr(bytes_before(c, int128{c.integer(1)} + c.integer(2))));
  check_text_size(made.size());
  if (!c.result.is_max() && length_of(c, made) > c.result.length) {
    fail(errc::truncated, "The result of STUFF is too long for {}. Cast its first argument to a max type.",
         c.result.name());
  }
  c.give(made);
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
    const auto units = values::from_double(c.real(0), shown, values::rounding::half_away_from_zero);
    const std::string text =
        units ? values::to_string(values::decimal{*units, shown}) : fmt::format("{:.{}f}", c.real(0), shown);
    if (std::cmp_less_equal(text.size(), width)) return c.give(std::string(width - text.size(), ' ') + text);
  }
  c.give(std::string(width, '*'));
}

void character(call c, bool is_national) {
  const std::int64_t code = c.integer(0);
  if (code < 0 || code > (is_national ? 0xFFFF : 0xFF)) return c.give_null();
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
  if (type.id != type_id::decimal) return type.is_binary() ? given.bytes.size() : type.declared_size();
  // A sign, and as many 32-bit words as this value needs.
  std::size_t size = 5;
  for (int128 rest = (given.exact < 0 ? -given.exact : given.exact) >> 32; rest != 0; rest >>= 32) size += 4;
  return size;
}

void is_numeric(call c) {
  if (!c.types[0].is_text()) return c.give(c.types[0].is_number() ? 1 : 0);
  const auto reads_as = [&](type_id id) {
    value ignored;
    return values::read_cast(c.text(0), sql_type::of(id), ignored) == values::text_fault::none;
  };
  // Tabs and line breaks alone read as money.
  if (trim(c.text(0)).empty()) return c.give(trim_end(c.text(0)).empty() ? 0 : 1);
  c.give(reads_as(type_id::float_) || reads_as(type_id::money) ? 1 : 0);
}

/// Removes one part of a dotted name, and gives it as it is written. Gives nothing if a bracket or quote is
/// not closed.
std::optional<std::string_view> take_name_part(std::string_view& name) {
  std::size_t end = 0;
  if (name.starts_with('[') || name.starts_with('"')) {
    const char closing = name[0] == '[' ? ']' : '"';
    do {
      end = name.find(closing, end + 1);
      if (end == npos) return std::nullopt;
    } while (name.substr(++end).starts_with(closing));
  } else {
    end = std::ranges::find_if(name, [](char next) { return is_one_of(next, '.', '[', ']', '"'); }) -
          name.begin();
  }
  return std::exchange(name, name.substr(end)).substr(0, end);
}

std::string_view unquoted_name_part(std::string_view written, std::string& scratch) {
  if (!written.starts_with('[') && !written.starts_with('"')) return written;
  const std::string closing(1, written.back());
  return scratch = replace_all(written.substr(1, written.size() - 2), closing + closing, closing);
}

void parse_name(call c) {
  constexpr std::size_t longest = 128;
  std::array<std::string_view, 4> parts;
  std::size_t count = 0;
  std::string scratch;
  for (std::string_view rest = c.text(0);; rest.remove_prefix(1)) {
    const auto part = take_name_part(rest);
    if (!part || count == parts.size() || (!rest.empty() && rest[0] != '.') ||
        (part->size() > longest && text_length(unquoted_name_part(*part, scratch)) > longest)) {
      return c.give_null();
    }
    parts.at(count++) = *part;
    if (rest.empty()) break;
  }
  const auto from_end = static_cast<std::size_t>(c.integer(1));
  if (from_end < 1 || from_end > count || unquoted_name_part(parts.at(count - 1), scratch).empty())
    return c.give_null();
  const std::string_view wanted = unquoted_name_part(parts.at(count - from_end), scratch);
  wanted.empty() ? c.give_null() : c.give(wanted);
}

/// The position of `sought` among the characters of `text`, or npos.
std::size_t place_among(std::string_view text, char32_t sought, const values::weight_table& table) {
  const char* const end = text.data() + text.size();
  std::size_t place = 0;
  for (const char* at = text.data(); at < end; ++place) {
    if (table.are_alike(values::next_character(at, end), sought)) return place;
  }
  return npos;
}

/// Removes the characters of the second argument, or blanks.
void trim_ends(call c, bool at_start, bool at_end) {
  const auto& table = values::weight_table::of(rules_of(c));
  const auto is_removed = [&](char32_t character) {
    return c.has(1) ? place_among(c.text(1), character, table) != npos : character == ' ';
  };
  const char* start = c.text(0).data();
  const char* end = start + c.text(0).size();
  for (const char* after = start; at_start && start < end && is_removed(values::next_character(after, end));)
    start = after;
  while (at_end && start < end) {
    const char* last = end - 1;
    while (last > start && values::continues_character(*last)) --last;
    if (const char* after = last; !is_removed(values::next_character(after, end))) break;
    end = last;
  }
  c.give({start, end});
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
  const auto& table = values::weight_table::of(rules_of(c));
  std::string made;
  made.reserve(c.text(0).size());
  for (const char *at = c.text(0).data(), *end = at + c.text(0).size(); at < end;) {
    const char32_t next = values::next_character(at, end);
    const std::size_t place = place_among(c.text(1), next, table);
    const char32_t changed = place == npos ? next : replacements[place];
    if (changed < 0x80) {
      made += static_cast<char>(changed);
    } else {
      append_character(made, changed);
    }
  }
  c.give(made);
}

void without_brackets(call c) {
  std::string name(c.text(0));
  std::erase_if(name, [](char next) { return next == '[' || next == ']' || next == '"'; });
  c.give(name);
}

/// For strict mode. Synapse would store a question mark or a look-alike.
void within_code_page(call c) {
  if (!beyond_code_page(c.text(0)).empty()) {
    fail(errc::not_in_synapse,
         "Synapse does not support characters outside code page 1252 in a varchar, as in {}, and this "
         "database has SYNAPSE_STRICT on. Use nvarchar.",
         quoted_excerpt(c.text(0)));
  }
  c.give(c.text(0));
}

}  // namespace

std::vector<builtin> text_builtins() {
  const result_rule integer = always(type_id::int_);
  return {
      {"ASCII", "T", integer, [](call c) { first_code(c, false); }},
      {"CHAR", "I", always(type_id::char_), [](call c) { character(c, false); }},
      {"CHARINDEX", "BBl", position_in(1), by_halves(char_index)},
      {"DATALENGTH", "A", position_in(0), [](call c) { c.give(data_length(c.given[0], c.types[0])); }},
      {"DIFFERENCE", "TT", integer, [](call c) { c.give(sounds_alike(c.text(0), c.text(1))); }},
      {"ISNUMERIC", "A", integer, is_numeric},
      {"LEFT", "TL", at_most, by_halves(left)},
      {"LEN", "B", position_in(0), [](call c) { c.give(length_of(c, trim_end(c.text(0)))); }},
      {"LOWER", "T", varying, [](call c) { c.give(to_lower(c.text(0))); }},
      {"LTRIM", "Tt", varying, [](call c) { trim_ends(c, true, false); }},
      {"NCHAR", "I", always(type_id::nchar), [](call c) { character(c, true); }},
      {"PARSENAME", "TI", always(type_id::nvarchar, 128), parse_name},
      {"PATINDEX", "TT", position_in(1), pattern_index},
      {"QUOTENAME", "Tt", always(type_id::nvarchar, 258), quote_name},
      {"REPLACE", "TTT", roomy, by_halves(replace)},
      {"REPLICATE", "TL", repeated_type, [](call c) { repeat(c, c.text(0), c.integer(1)); }},
      {"REVERSE", "T", varying, by_halves(reverse)},
      {"RIGHT", "TL", at_most, by_halves(right)},
      {"RTRIM", "Tt", varying, [](call c) { trim_ends(c, false, true); }},
      {"SOUNDEX", "T", always(type_id::varchar, 5), [](call c) { c.give(soundex(c.text(0))); }},
      {"SPACE", "I", blanks_type, [](call c) { repeat(c, " ", c.integer(0)); }},
      {"STR", "Fii", always(type_id::varchar, 8000), str},
      {"STUFF", "BLLB", stuffed_type, by_halves(stuff)},
      {"SUBSTRING", "BLL", at_most, by_halves(substring)},
      {"TRANSLATE", "TTT", roomy, translate},
      {"TRIM", "Tt", varying, [](call c) { trim_ends(c, true, true); }},
      {"UNICODE", "T", integer, [](call c) { first_code(c, true); }},
      {"UPPER", "T", varying, [](call c) { c.give(to_upper(c.text(0))); }},
      {"name_key", "T", always(type_id::varbinary, sql_type::max_length),
       [](call c) { c.give(name_key(c.text(0))); }},
      {"within_code_page", "T", first_argument_type, within_code_page},
      {"without_brackets", "T", varying, without_brackets},
  };
}

}  // namespace sixty::functions
