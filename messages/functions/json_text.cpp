#include "messages/functions/json_text.hpp"

#include <nlohmann/json.hpp>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty::json {
namespace {

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view take(std::string_view& text, std::size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view take_part(std::string_view& text) {
  if (!is_container(text) && text[0] != '"') return take(text, text.find_first_of(",]} \t\r\n"));
  std::size_t size = 0;
  std::size_t depth = 0;
  bool in_string = false;
  do {
    const char next = text[size];
    size += in_string && next == '\\' ? 2 : 1;
    in_string ^= next == '"';
    if (!in_string && (next == '{' || next == '[')) ++depth;
    if (!in_string && (next == '}' || next == ']')) --depth;
  } while ((in_string || depth > 0) && size < text.size());
  return take(text, size);
}

std::optional<path::step> take_step(std::string_view& text) {
  const std::string_view mark = take(text, 1);
  if (mark == "[") {
    const std::string_view digits = take(text, text.find_first_not_of("0123456789"));
    if (digits.empty() || take(text, 1) != "]") return std::nullopt;
    return path::step{std::string(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1))),
                      true};
  }
  if (mark != "." || text.empty()) return std::nullopt;
  if (text[0] == '"') {
    const std::string_view key = take_part(text);
    return nlohmann::json::accept(key) ? std::optional(path::step{unquoted(key)}) : std::nullopt;
  }
  const std::string_view key = take(text, text.find_first_of(".[ *\""));
  return key.empty() ? std::nullopt : std::optional(path::step{std::string(key)});
}

}  // namespace

bool is_document(std::string_view text) {
  return !trim(text).empty() && is_container(trim(text)) && text.find('\0') == std::string_view::npos &&
         nlohmann::json::accept(text);
}

std::string_view checked(std::string_view text) {
  if (!is_document(text)) {
    fail(errc::bad_json, "{} is not well-formed JSON. ISJSON finds such values.", quoted_excerpt(text));
  }
  return trim(text);
}

std::vector<member> members_of(std::string_view container) {
  constexpr std::string_view separators = " \t\r\n,:";
  std::vector<member> members;
  std::string_view rest = container.substr(1, container.size() - 2);
  while (skip(rest, separators), !rest.empty()) {
    const char* start = rest.data();
    std::string key = container[0] == '{' ? unquoted(take_part(rest)) : std::to_string(members.size());
    skip(rest, separators);
    members.push_back({std::move(key), start, take_part(rest)});
  }
  return members;
}

std::string unquoted(std::string_view part) {
  return part[0] == '"' ? nlohmann::json::parse(part).get<std::string>() : std::string(part);
}

std::string quoted(std::string_view text) { return replace_all(nlohmann::json(text).dump(), "/", "\\/"); }

path::path(std::string_view text) {
  std::string_view rest = trim(text);
  const auto accept = [&](std::string_view word) {
    if (!rest.starts_with(word)) return false;
    rest = trim(rest.substr(word.size()));
    return true;
  };
  appends = accept("append");
  is_strict = !accept("lax") && accept("strict");
  bool is_sound = accept("$");
  while (is_sound && !rest.empty()) {
    const auto next = take_step(rest);
    is_sound = next.has_value();
    if (next) steps.push_back(*next);
  }
  if (!is_sound) {
    fail(errc::bad_json_path, "{} is not a JSON path, such as '$.name[0]'.", quoted_excerpt(text));
  }
}

std::optional<std::string_view> path::follow(std::string_view part) const {
  for (const auto& [key, is_index] : steps) {
    const auto members = part[0] == (is_index ? '[' : '{') ? members_of(part) : std::vector<member>();
    const auto found = std::ranges::find(members, key, &member::key);
    if (found == members.end() && is_strict) fail_missing();
    if (found == members.end()) return std::nullopt;
    part = found->part;
  }
  return part;
}

void path::fail_missing() {
  fail(errc::json_property_missing, "The JSON has nothing of the wanted kind at this strict path.");
}

}  // namespace sixty::json
