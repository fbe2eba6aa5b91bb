// A function that gives rows packs them into one text, which the engine cuts at its commas. A row is fields
// between colons, each in hex or "-" for NULL, so no value can be taken for a separator.
#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/json_text.hpp"
#include "actors/lib/values/compare_text.hpp"
#include "actors/lib/values/from_text.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

void add_row(std::string& packed, std::initializer_list<std::optional<std::string>> fields) {
  if (!packed.empty()) packed.back() = ',';
  for (const auto& field : fields) packed.append(field ? values::to_hex(*field) : "-").append(":");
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
  std::string part;
  std::uint64_t number = 0;
  for (std::string_view rest = c.text(0); !rest.empty();) {
    const char32_t next = take_character(rest);
    if (values::same_character(next, mark, rules)) {
      add_row(packed, {std::exchange(part, ""), std::to_string(++number)});
    } else {
      append_character(part, next);
    }
  }
  add_row(packed, {part, std::to_string(++number)});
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
    add_row(packed,
            {key, type == 0 ? std::nullopt : std::optional(json::unquoted(part)), std::to_string(type)});
  }
  give_rows(c, packed);
}

/// An array's elements, or an object itself.
void element_rows(call c) {
  const std::string_view container = container_at_path(c).value_or("[]");
  std::string packed;
  if (container[0] == '{') add_row(packed, {std::string(container)});
  for (const auto& element : json::members_of(container[0] == '[' ? container : "[]")) {
    add_row(packed, {std::string(element.part)});
  }
  give_rows(c, packed);
}

void unpack(call c) { c.out.null = !values::read_hex(split(c.text(0), ':').at(c.integer(1)), c.out.bytes); }

}  // namespace

std::vector<builtin> table_builtins() {
  const result_rule any_text = always(type_id::nvarchar, sql_type::max_length);
  return {{"element_rows", "TT", any_text, element_rows},
          {"member_rows", "TT", any_text, member_rows},
          {"split_rows", "TT", any_text, split_rows},
          {"unpack", "TI", any_text, unpack}};
}

}  // namespace sixty::functions
