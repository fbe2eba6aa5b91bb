// A function that gives rows packs them into one text, which `expand` cuts at its commas. A row is fields
// between colons. A backslash and a letter stand for NULL, or for a comma, colon or backslash in a value.
#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/json_text.hpp"
#include "actors/lib/values/utf8.hpp"
#include "actors/lib/values/weight_table.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

constexpr std::string_view escaped_signs = ",:\\";
constexpr std::string_view escape_letters = "cdb";
constexpr std::string_view null_field = "\\n";

void add_row(std::string& packed, std::initializer_list<std::optional<std::string_view>> fields) {
  if (!packed.empty()) packed.back() = ',';
  for (const auto& field : fields) {
    if (!field) packed += null_field;
    for (std::string_view rest = field.value_or(""); !rest.empty();) {
      const auto* const sign =
          std::ranges::find_if(rest, [](char next) { return is_one_of(next, ',', ':', '\\'); });
      packed.append(rest.data(), sign - rest.begin());
      if (sign == rest.end()) break;
      packed.append({'\\', escape_letters[escaped_signs.find(*sign)]});
      rest = {sign + 1, rest.end()};
    }
    packed += ':';
  }
}

void give_rows(call c, const std::string& packed) { packed.empty() ? c.give_null() : c.give(packed); }

/// Each part, and its number.
void split_rows(call c) {
  if (text_length(c.text(1)) != 1) {
    fail(errc::bad_procedure_argument, "The separator of STRING_SPLIT has to be one character.");
  }
  std::string_view separator = c.text(1);
  const char32_t mark = take_character(separator);
  const collation rules = c.types[0].rules.for_text(c.types[0].is_national() || c.types[1].is_national());
  std::string packed;
  packed.reserve(2 * c.text(0).size() + 8);
  std::uint64_t number = 0;
  const auto& table = values::weight_table::of(rules);
  const char* start = c.text(0).data();
  const char* const end = start + c.text(0).size();
  for (const char* at = start; at < end;) {
    const char* const before = at;
    if (table.are_alike(values::next_character(at, end), mark)) {
      add_row(packed, {std::string_view(start, before), std::to_string(++number)});
      start = at;
    }
  }
  add_row(packed, {std::string_view(start, end), std::to_string(++number)});
  give_rows(c, packed);
}

std::optional<std::string_view> container_at_path(call c) {
  const json::path path(c.text(1));
  const auto part = path.steps.empty() ? std::optional(json::checked(c.text(0))) : path.find_in(c.text(0));
  if (part && json::is_container(*part)) return part;
  if (path.is_strict) {
    fail(errc::json_not_openable,
         "The JSON has no object or array at this strict path for OPENJSON to open.");
  }
  return std::nullopt;
}

/// Each member's key, value and type.
void member_rows(call c) {
  std::string packed;
  for (const auto& [key, start, part] : json::members_of(container_at_path(c).value_or("[]"))) {
    const char first = part[0];
    const int type = first == 'n'                   ? 0
                     : first == '"'                 ? 1
                     : first == 't' || first == 'f' ? 3
                     : first == '['                 ? 4
                     : first == '{'                 ? 5
                                                    : 2;
    const std::string text = json::unquoted(part);
    add_row(packed,
            {key, type == 0 ? std::nullopt : std::optional<std::string_view>(text), std::to_string(type)});
  }
  give_rows(c, packed);
}

/// An array's elements, or an object itself.
void element_rows(call c) {
  const std::string_view container = container_at_path(c).value_or("[]");
  std::string packed;
  if (container[0] == '{') add_row(packed, {container});
  for (const auto& element : json::members_of(container[0] == '[' ? container : "[]")) {
    add_row(packed, {element.part});
  }
  give_rows(c, packed);
}

void unpack(call c) {
  std::string_view field = c.text(0);
  for (std::int64_t i = 0; i < c.integer(1); ++i) field.remove_prefix(field.find(':') + 1);
  field = field.substr(0, field.find(':'));
  if (field == null_field) return c.give_null();
  c.out.bytes.clear();
  for (std::size_t at = 0; (at = field.find('\\')) != std::string_view::npos; field.remove_prefix(at + 2)) {
    c.out.bytes.append(field.substr(0, at))
        .push_back(escaped_signs.at(escape_letters.find(field.at(at + 1))));
  }
  c.out.bytes += field;
}

}  // namespace

std::vector<builtin> table_builtins() {
  const result_rule any_text = always(type_id::nvarchar, sql_type::max_length);
  return {{"element_rows", "TT", any_text, element_rows},
          {"member_rows", "TT", any_text, member_rows},
          {"split_rows", "TT", any_text, split_rows},
          {"unpack", "TI", any_text, unpack}};
}

}  // namespace sixty::functions
