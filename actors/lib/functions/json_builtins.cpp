#include <sodium.h>

#include <algorithm>
#include <utility>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/json_text.hpp"
#include "actors/lib/values/styles.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

/// `if_other_kind` is a strict path's error for a scalar in place of a container, or the reverse.
void give_part(call c, const json::path& path, std::optional<std::string_view> part, bool wants_container,
               errc if_other_kind) {
  if (!part || *part == "null") return c.give_null();
  if (json::is_container(*part) != wants_container) {
    if (!path.is_strict) return c.give_null();
    fail(if_other_kind, "The JSON has no {} at this strict path.",
         wants_container ? "object or array" : "scalar value");
  }
  const std::string text = json::unquoted(*part);
  if (c.result.is_max() || std::cmp_less_equal(text_length(text), c.result.length)) return c.give(text);
  if (!path.is_strict) return c.give_null();
  fail(errc::json_value_too_long, "The string at this strict path has over {} characters. Use OPENJSON.",
       c.result.length);
}

void query(call c) {
  const json::path path(c.has(1) ? c.text(1) : "$");
  give_part(c, path, path.find_in(c.text(0)), true, errc::json_container_missing);
}

void scalar_at(call c) {
  const json::path path(c.text(1));
  give_part(c, path, path.find_in(c.text(0)), false, errc::json_scalar_missing);
}

/// Of one of OPENJSON's rows. The third argument is 1 for AS JSON.
void column(call c) {
  const json::path path(c.text(1));
  give_part(c, path, path.follow(c.text(0)), c.integer(2) != 0, errc::json_container_missing);
}

void from_base64(call c) {
  const std::string_view text = c.text(0);
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(),
                        text.size(), nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
    fail(errc::json_not_base64, "{} is not base64, which OPENJSON reads a binary column from.",
         quoted_excerpt(text));
  }
  if (!c.result.is_max() && std::cmp_greater(size, c.result.length)) {
    fail(errc::json_binary_too_long, "{} holds more than {} can.", quoted_excerpt(text), c.result.name());
  }
  bytes.resize(c.result.is_padded() ? c.result.length : size);
  c.give(bytes);
}

std::string spliced(std::string_view text, const char* from, const char* to, std::string_view replacement) {
  std::string made;
  made.reserve(text.size() + replacement.size());
  made.append(text.substr(0, from - text.data())).append(replacement).append(text.substr(to - text.data()));
  return made;
}

std::string extended(std::string_view text, std::string_view container, const std::string& member) {
  const char* end = &container.back();
  const bool is_empty = trim(container.substr(1)).size() == 1;
  return spliced(text, end, end, (is_empty ? "" : ",") + member);
}

/// Of the first member with that key, which the object has.
std::string without_member(std::string_view text, std::string_view object, std::string_view key) {
  const char* end_of_last = nullptr;
  std::optional<json::member> found;
  std::string scratch;
  json::for_each_member(object, [&](json::member each) {
    if (!found && json::unquoted(each.key, scratch) == key) found = each;
    if (!found) end_of_last = each.part.end();
  });
  // The comma before it goes too, or for the first member the one after it.
  const char* const comma =
      std::find(end_of_last != nullptr ? end_of_last : found.value().part.end(), object.end(), ',');
  if (end_of_last != nullptr) return spliced(text, comma, found.value().part.end(), "");
  return spliced(text, found->key.data(), comma != object.end() ? comma + 1 : found->part.end(), "");
}

/// The third argument is the new value as JSON.
void modify(call c) {
  const std::string_view text = c.text(0);
  const std::string given(c.text(2));
  json::path path(c.text(1), true);
  const auto target = path.follow(json::checked(text));
  if (target && path.appends) {
    if ((*target)[0] != '[' && path.is_strict) {
      fail(errc::json_array_missing, "The JSON has no array at this strict path.");
    }
    return c.give((*target)[0] == '[' ? extended(text, *target, given) : text);
  }
  if (path.steps.empty()) fail(errc::json_path_unsupported, "JSON_MODIFY cannot replace the whole document.");
  const auto [key, is_index] = path.steps.back();
  const bool removes = given == "null" && !path.is_strict && !path.appends && !is_index;
  if (target && !removes) return c.give(spliced(text, target->begin(), target->end(), given));
  path.steps.pop_back();
  const auto parent = path.steps.empty() ? trim(text) : path.follow(trim(text));
  if (!parent || (*parent)[0] != '{' || is_index || (removes && !target)) return c.give(text);
  if (!removes) {
    // A key keeps its slashes as they are.
    return c.give(extended(
        text, *parent,
        replace_all(json::quoted(key), "\\/", "/") + ":" + (path.appends ? "[" + given + "]" : given)));
  }
  c.give(without_member(text, *parent, key));
}

void as_json(call c) {
  if (c.types[0].id == type_id::bit) return c.give(c.integer(0) != 0 ? "true" : "false");
  if (c.types[0].is_float()) return c.give(values::styled_text(c.given[0], sql_type::of(type_id::float_), 2));
  const std::string text = values::to_text(c.given[0], c.types[0]);
  c.give(c.types[0].is_number() ? text : json::quoted(text));
}

void escape(call c) {
  if (!same_word(trim_end(c.text(1)), "json"))
    fail(errc::unknown_escape_rules, "STRING_ESCAPE knows only 'json'.");
  const std::string text = json::quoted(c.text(0));
  c.give(text.substr(1, text.size() - 2));
}

}  // namespace

std::vector<builtin> json_builtins() {
  const result_rule any_text = always(type_id::nvarchar, sql_type::max_length);
  return {
      {"ISJSON", "T", always(type_id::int_), [](call c) { c.give(json::is_document(c.text(0)) ? 1 : 0); }},
      {"JSON_QUERY", "Tt", any_text, query},
      {"JSON_VALUE", "TT", always(type_id::nvarchar, 4000), scalar_at},
      {"STRING_ESCAPE", "TT", any_text, escape},
      {"as_json", "A", any_text, as_json},
      {"from_base64", "T", always(type_id::varbinary, sql_type::max_length), from_base64},
      {"json_column", "TTI", any_text, column},
      {"json_modify", "TTT", any_text, modify},
  };
}

}  // namespace sixty::functions
