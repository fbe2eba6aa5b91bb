#include "actors/lib/functions/json_text.hpp"

#include <algorithm>
#include <charconv>

#include "actors/lib/functions/builtin.hpp"
#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions::json {
namespace {

constexpr std::string_view escape_letters = "\"\\/bfnrt";
constexpr std::string_view escaped_characters = "\"\\/\b\f\n\r\t";

constexpr std::size_t most_steps = 100'000;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

/// The place of the first quote, backslash or control from `at`, or else the text's size.
std::size_t end_of_plain_run(std::string_view text, std::size_t at) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (; at + 8 <= text.size(); at += 8) {
    const auto bytes = load<std::uint64_t>(text.data() + at);
    const std::uint64_t borrows =
        ((bytes ^ '"' * ones) - ones) | ((bytes ^ '\\' * ones) - ones) | (bytes - ' ' * ones);
    if (const std::uint64_t found = borrows & ~bytes & 0x80 * ones) return at + std::countr_zero(found) / 8;
  }
  while (at < text.size() && text[at] != '"' && text[at] != '\\' &&
         static_cast<unsigned char>(text[at]) >= ' ')
    ++at;
  return at;
}

/// Reads from the left, and no further than it is asked to. Each `take` gives nothing if it finds a fault.
class reader {
 public:
  explicit reader(std::string_view text) : rest_(text) {}

  /// After any blanks.
  std::string_view rest() {
    while (!rest_.empty() && rest_[0] <= ' ' && is_blank(rest_[0])) rest_.remove_prefix(1);
    return rest_;
  }

  bool accept(std::string_view mark) {
    if (!rest().starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  bool accept(char mark) {
    if (!rest().starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_digits() {
    return take(std::ranges::find_if_not(rest_, [](char c) { return is_digit(c); }) - rest_.begin());
  }

  std::string_view take_word() {
    const auto is_in_word = [](char c) {
      return is_ascii_letter(c) || is_digit(c) || c == '_' || (c & 0x80) != 0;
    };
    return take(std::ranges::find_if_not(rest_, is_in_word) - rest_.begin());
  }

  std::optional<std::string_view> take_string() {
    if (!rest().starts_with('"')) return std::nullopt;
    for (std::size_t at = 1; (at = end_of_plain_run(rest_, at)) < rest_.size(); ++at) {
      if (rest_[at] == '"') return take(at + 1);
      if (rest_[at] != '\\' || at + 1 == rest_.size()) break;
      ++at;
      const bool is_sound = rest_[at] == 'u'
                                ? rest_.find_first_not_of("0123456789abcdefABCDEF", at + 1) > at + 4
                                : escape_letters.find(rest_[at]) != std::string_view::npos;
      if (!is_sound) break;
    }
    return std::nullopt;
  }

  /// With its colon.
  std::optional<std::string_view> take_key() {
    const auto key = take_string();
    return key && accept(':') ? key : std::nullopt;
  }

  std::optional<std::string_view> take_part() {
    const char* start = rest().data();
    if (!is_container(rest_))
      return take_scalar() ? std::optional(std::string_view(start, rest_.data())) : std::nullopt;
    // What closes each container that is open. A loop, so that no depth can overflow the stack.
    std::string closers;
    do {
      if (closers.ends_with('}') && !take_key()) return std::nullopt;
      if (is_container(rest())) {
        closers += take(1) == "{" ? '}' : ']';
        if (!rest().starts_with(closers.back())) continue;
      } else if (!take_scalar()) {
        return std::nullopt;
      }
      while (!closers.empty() && accept(closers.back())) closers.pop_back();
      if (!closers.empty() && !accept(',')) return std::nullopt;
    } while (!closers.empty());
    return std::string_view(start, rest_.data());
  }

  /// Moves to the start of a member of the container that comes next. False if it has none such, or a fault.
  bool enter(const path::step& wanted) {
    if (!accept(wanted.is_index ? '[' : '{')) return false;
    for (std::size_t index = 0; !rest().starts_with(']'); ++index) {
      const auto key = wanted.is_index ? std::nullopt : take_key();
      if (!wanted.is_index && !key) return false;
      if (key ? stands_for(*key, wanted.key) : std::to_string(index) == wanted.key) return true;
      if (!take_part() || !accept(',')) return false;
    }
    return false;
  }

 private:
  static bool stands_for(std::string_view string, std::string_view wanted) {
    // An escape is longer than what it stands for.
    if (string.size() < wanted.size() + 2 || (string[1] != '\\' && !wanted.empty() && string[1] != wanted[0]))
      return false;
    const auto plain = plainly_unquoted(string);
    return plain ? *plain == wanted : unquoted(string) == wanted;
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool take_one_of(std::string_view characters) {
    return !rest_.empty() && std::ranges::count(characters, rest_[0]) > 0 && !take(1).empty();
  }

  bool take_number() {
    take_one_of("-");
    const std::string_view whole = take_digits();
    if (whole.empty() || (whole.size() > 1 && whole[0] == '0')) return false;
    if (take_one_of(".") && take_digits().empty()) return false;
    if (!take_one_of("eE")) return true;
    take_one_of("+-");
    return !take_digits().empty();
  }

  bool take_scalar() {
    if (rest().starts_with('"')) return take_string().has_value();
    const bool is_read = accept("true") || accept("false") || accept("null") || take_number();
    return is_read && (rest_.empty() || is_one_of(rest_[0], ',', ']', '}') || is_blank(rest_[0]));
  }

  std::string_view rest_;
};

std::optional<path::step> take_step(reader& text) {
  if (text.accept('[')) {
    text.rest();
    const std::string_view index = text.take_digits();
    if (index.empty() || !text.accept(']')) return std::nullopt;
    return path::step{std::string(index.substr(std::min(index.find_first_not_of('0'), index.size() - 1))),
                      true};
  }
  if (!text.accept('.')) return std::nullopt;
  if (text.rest().starts_with('"')) {
    const auto key = text.take_string();
    return key ? std::optional(path::step{unquoted(*key)}) : std::nullopt;
  }
  const std::string_view key = text.take_word();
  return key.empty() || is_digit(key[0]) ? std::nullopt : std::optional(path::step{std::string(key)});
}

/// Nothing if the steps lead nowhere, or through a fault.
[[gnu::flatten]] std::optional<std::string_view> part_at(std::string_view text,
                                                         const std::vector<path::step>& steps) {
  reader reading(text);
  if (!std::ranges::all_of(steps, [&](const path::step& each) { return reading.enter(each); }))
    return std::nullopt;
  return reading.take_part();
}

}  // namespace

[[gnu::flatten]] bool is_document(std::string_view text) {
  reader reading(text);
  return is_container(reading.rest()) && reading.take_part() && reading.rest().empty();
}

std::string_view checked(std::string_view text) {
  if (!is_document(text)) {
    fail(errc::bad_json, "{} is not well-formed JSON. ISJSON finds such values.", quoted_excerpt(text));
  }
  return trim(text);
}

[[gnu::flatten]] void for_each_member(std::string_view container, const std::function<void(member)>& visit) {
  reader reading(container.substr(1, container.size() - 2));
  while (!reading.rest().empty()) {
    const std::string_view key = container[0] == '{' ? reading.take_key().value() : "";
    visit({key, reading.take_part().value()});
    reading.accept(',');
  }
}

std::optional<std::string_view> plainly_unquoted(std::string_view part) {
  if (part[0] != '"') return part;
  if (end_of_plain_run(part, 1) + 1 < part.size()) return std::nullopt;
  return part.substr(1, part.size() - 2);
}

std::string unquoted(std::string_view part) {
  if (part[0] != '"') return std::string(part);
  std::string text;
  part = part.substr(1, part.size() - 2);
  for (auto at = part.find('\\'); at != std::string_view::npos; at = part.find('\\')) {
    text += part.substr(0, at);
    const char letter = part[at + 1];
    part.remove_prefix(at + 2);
    if (letter != 'u') {
      text += escaped_characters[escape_letters.find(letter)];
      continue;
    }
    std::uint16_t unit = 0;
    std::from_chars(part.data(), part.data() + 4, unit, 16);
    append_character(text, unit);
    part.remove_prefix(4);
  }
  return text.append(part);
}

std::string_view unquoted(std::string_view part, std::string& scratch) {
  if (const auto plain = plainly_unquoted(part)) return *plain;
  return scratch = unquoted(part);
}

std::string quoted(std::string_view text) {
  std::string made;
  made.reserve(text.size() + 2);
  made += '"';
  for (const char next : text) {
    if (static_cast<unsigned char>(next) >= ' ' && !is_one_of(next, '"', '\\', '/')) {
      made += next;
    } else if (const std::size_t place = escaped_characters.find(next); place != std::string_view::npos) {
      made.append({'\\', escape_letters[place]});
    } else {
      made += fmt::format("\\u{:04x}", next + 0);
      check_text_size(made.size());
    }
  }
  return made += '"';
}

path::path(std::string_view text, bool may_append) {
  reader reading(text);
  appends = may_append && reading.accept("append");
  is_strict = !reading.accept("lax") && reading.accept("strict");
  bool is_sound = reading.accept('$');
  while (is_sound && !reading.rest().empty()) {
    const auto next = take_step(reading);
    is_sound = next && steps.size() < most_steps;
    if (next) steps.push_back(*next);
  }
  if (!is_sound) {
    fail(errc::bad_json_path,
         "{} is not a JSON path, such as '$.name[0]'. A key with other signs goes in quotes, as in "
         "'$.\"a-b\"'.",
         quoted_excerpt(text));
  }
}

std::optional<std::string_view> path::follow(std::string_view part) const {
  const auto found = part_at(part, steps);
  if (!found && is_strict) fail_missing();
  return found;
}

std::optional<std::string_view> path::find_in(std::string_view document) const {
  const auto found = is_container(reader(document).rest()) ? part_at(document, steps) : std::nullopt;
  // A number at the very end may have lost digits.
  if (found && (found->end() != document.end() || !is_digit(found->back()))) return found;
  checked(document);
  if (is_strict) fail_missing();
  return std::nullopt;
}

void path::fail_missing() { fail(errc::json_property_missing, "The JSON has nothing at this strict path."); }

}  // namespace sixty::functions::json
