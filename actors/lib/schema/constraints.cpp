#include "actors/lib/schema/constraints.hpp"

#include "actors/lib/values/hash.hpp"

namespace sixty::schema {

std::vector<schema_object> constraints_of(const database_entry& database) {
  std::vector<schema_object> all;
  for (const auto& owner : objects_of(database)) {
    if (owner.table == nullptr) continue;
    const auto add = [&](const std::string& name, std::string_view type, const column_definition* column,
                         const index_definition* key) {
      constexpr std::uint64_t first_id = 1 << 30;
      const std::uint64_t hash = values::combine_hashes(
          owner.id, values::hash_value(value::of_bytes(name), sql_type::of(type_id::nvarchar)));
      all.push_back({static_cast<object_id>(first_id + hash % first_id), owner.schema, name, type, nullptr,
                     nullptr, owner.table, column, key});
    };
    for (const auto& column : owner.table->definition.columns) {
      if (!column.default_text.empty()) add(column.default_name, "D", &column, nullptr);
    }
    for (const auto& [key, index] : owner.table->definition.indexes) {
      if (index.what != index_definition::kind::index) {
        add(index.name, index.what == index_definition::kind::unique ? "UQ" : "PK", nullptr, &index);
      }
    }
  }
  return all;
}

}  // namespace sixty::schema
