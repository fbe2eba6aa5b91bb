#include <algorithm>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/functions/builtin.hpp"
#include "messages/functions/json_text.hpp"
#include "messages/values/to_text.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

using call = const invocation&;

void extract(call c, std::string_view document, bool wants_container) {
  const json::path path(c.has(1) ? c.text(1) : "$");
  const auto part = path.follow(document);
  if (!part || *part == "null") return c.give_null();
  const std::string text = json::unquoted(*part);
  const bool fits = c.result.is_max() || std::cmp_less_equal(text_length(text), c.result.length);
  if (json::is_container(*part) == wants_container && fits) return c.give(text);
  if (path.is_strict) json::path::fail_missing();
  c.give_null();
}

std::string spliced(std::string_view text, const char* from, const char* to, std::string_view replacement) {
  return fmt::format("{}{}{}", text.substr(0, from - text.data()), replacement,
                     text.substr(to - text.data()));
}

std::string extended(std::string_view text, std::string_view container, const std::string& member) {
  const char* end = &container.back();
  return spliced(text, end, end, (json::members_of(container).empty() ? "" : ",") + member);
}

std::string without_member(std::string_view text, const std::vector<json::member>& members, std::size_t i) {
  const char* end = members[i].part.end();
  if (i > 0) return spliced(text, members[i - 1].part.end(), end, "");
  return spliced(text, members[0].start, members.size() > 1 ? members[1].start : end, "");
}

/// The third argument is the new value as JSON.
void modify(call c) {
  const std::string_view text = c.text(0);
  const std::string given(c.text(2));
  json::path path(c.text(1));
  const auto target = path.follow(json::checked(text));
  if (target && path.appends) {
    if ((*target)[0] != '[' && path.is_strict) json::path::fail_missing();
    return c.give((*target)[0] == '[' ? extended(text, *target, given) : text);
  }
  if (path.steps.empty()) fail(errc::bad_json_path, "JSON_MODIFY cannot replace the whole document.");
  const auto [key, is_index] = path.steps.back();
  const bool removes = given == "null" && !path.is_strict && !path.appends && !is_index;
  if (target && !removes) return c.give(spliced(text, target->begin(), target->end(), given));
  path.steps.pop_back();
  const auto parent = path.follow(trim(text));
  if (!parent || (*parent)[0] != '{' || is_index || (removes && !target)) return c.give(text);
  if (!removes) {
    return c.give(
        extended(text, *parent, json::quoted(key) + ":" + (path.appends ? "[" + given + "]" : given)));
  }
  const auto members = json::members_of(*parent);
  c.give(
      without_member(text, members, std::ranges::find(members, key, &json::member::key) - members.begin()));
}

void as_json(call c) {
  if (c.types[0].id == type_id::bit) return c.give(c.integer(0) != 0 ? "true" : "false");
  const std::string text = to_text(c.given[0], c.types[0]);
  c.give(c.types[0].is_number() ? text : json::quoted(text));
}

void escape(call c) {
  if (!same_word(c.text(1), "json")) fail(errc::bad_argument, "STRING_ESCAPE knows only 'json'.");
  const std::string text = json::quoted(c.text(0));
  c.give(text.substr(1, text.size() - 2));
}

}  // namespace

std::vector<builtin> json_builtins() {
  const result_rule any_text = always(type_id::nvarchar, sql_type::max_length);
  return {
      {"ISJSON", "T", always(type_id::int_), [](call c) { c.give(json::is_document(c.text(0)) ? 1 : 0); }},
      {"JSON_QUERY", "Tt", any_text, [](call c) { extract(c, json::checked(c.text(0)), true); }},
      {"JSON_VALUE", "TT", always(type_id::nvarchar, 4000),
       [](call c) { extract(c, json::checked(c.text(0)), false); }},
      {"STRING_ESCAPE", "TT", any_text, escape},
      {"as_json", "A", any_text, as_json},
      {"json_column", "TTI", any_text, [](call c) { extract(c, c.text(0), c.integer(2) != 0); }},
      {"json_modify", "TTT", any_text, modify},
  };
}

}  // namespace sixty
