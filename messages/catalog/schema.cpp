#include "messages/catalog/schema.hpp"

#include <fmt/core.h>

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

std::string table_definition::clustered_index_name() const {
  return storage == storage_kind::heap || !clustered_name.empty() ? clustered_name
                                                                  : fmt::format("ClusteredIndex_{}", id);
}

const std::string* table_definition::mask_of(std::int32_t column_id) const {
  const auto found = std::ranges::find(masks, column_id, &column_mask::column_id);
  return found != masks.end() ? &found->function : nullptr;
}

std::string table_definition::distribution_text() const {
  if (distribution != distribution_kind::hash) {
    return ascii_upper(distribution_names.at(static_cast<std::size_t>(distribution)));
  }
  std::vector<std::string> names;
  for (const std::int32_t key : hash_columns) {
    const std::string& column = columns.at(position_of(key)).name;
    const bool is_plain =
        std::ranges::all_of(column, [](char c) { return is_ascii_letter(c) || is_digit(c) || c == '_'; });
    names.push_back(is_plain ? column : bracketed(column));
  }
  return fmt::format("HASH({})", join(names, ", "));
}

}  // namespace sixty
