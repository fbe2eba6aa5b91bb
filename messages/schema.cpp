#include "messages/schema.hpp"

#include <algorithm>
#include "messages/base/words.hpp"

namespace sixty {

std::size_t table_definition::position_of(std::int32_t column_id) const {
  return std::ranges::find(columns, column_id, &column_definition::id) - columns.begin();
}

std::vector<sql_type> types_of(const std::vector<column_definition>& columns) {
  std::vector<sql_type> types;
  types.reserve(columns.size());
  for (const auto& column : columns) types.push_back(column.type);
  return types;
}

std::string stored_name(std::int32_t column_id) { return "c" + std::to_string(column_id); }

std::string bracketed(std::string_view name) { return "[" + replace_all(name, "]", "]]") + "]"; }

}  // namespace sixty
