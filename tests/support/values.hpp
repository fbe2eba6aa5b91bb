#pragma once

#include <random>
#include <string>

#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/values/from_text.hpp"
#include "messages/catalog/schema.hpp"

namespace sixty::test {

/// From its T-SQL spelling.
inline sql_type type_named(std::string_view name) {
  tsql::token_stream tokens(name);
  return sql::binder::resolve_type(tsql::parse_type_name(tokens), 1, {});
}

inline value value_of(std::string_view text, const sql_type& type) {
  value read;
  if (values::read_field(text, type, {}, read) != values::text_fault::none) {
    fail(errc::internal, "'{}' is no {}", text, type.name());
  }
  return read;
}

/// Each is a name, a blank and a type.
inline std::vector<column_definition> columns_named(const std::vector<std::string>& declarations) {
  std::vector<column_definition> columns;
  for (const auto& each : declarations) {
    const auto blank = each.find(' ');
    columns.push_back({static_cast<std::int32_t>(columns.size() + 1), each.substr(0, blank),
                       type_named(each.substr(blank))});
  }
  return columns;
}

/// Seeded, and the same on every platform.
class dice {
 public:
  explicit dice(unsigned seed) : engine_(seed) {}

  int below(std::size_t bound) { return static_cast<int>(engine_() % bound); }
  bool one_in(std::size_t chances) { return below(chances) == 0; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  std::string digits(int count) {
    std::string text;
    while (count-- > 0) text += static_cast<char>('0' + below(10));
    return text;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace sixty::test
