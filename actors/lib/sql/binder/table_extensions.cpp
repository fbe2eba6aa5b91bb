#include "actors/lib/sql/binder/table_extensions.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/parser.hpp"

namespace sixty::sql::binder {
namespace {

bool is_literal(const tsql::expression& value) {
  return value.is_literal() || (value.kind == tsql::expression_kind::unary && is_literal(value.operands[0]));
}

/// Each with its column's name.
std::vector<std::pair<std::string, std::string_view>> extensions_of(const table_definition& table) {
  std::vector<std::pair<std::string, std::string_view>> found;
  const bool is_columnstore = table.storage == storage_kind::columnstore;
  for (const auto& column : table.columns) {
    const auto mark_if = [&](bool holds, std::string_view what) {
      if (holds) found.emplace_back(column.name, what);
    };
    const bool is_hashed = std::ranges::count(table.hash_columns, column.id) > 0;
    const bool is_identity = table.identity && table.identity->column_id == column.id;
    const bool has_default = !column.default_text.empty();
    mark_if(has_default && !is_literal(tsql::parse_default(column.default_text)),
            "a DEFAULT that is not a literal");
    // A temporary table is a heap there unless it says otherwise.
    mark_if(column.type.is_max() && is_columnstore && table.id > 0, "a max type in a clustered columnstore");
    mark_if(is_hashed && has_default, "a DEFAULT on a distribution column");
    mark_if(is_hashed && is_identity, "IDENTITY on a distribution column");
    mark_if(is_identity && column.type.id != type_id::int_ && column.type.id != type_id::bigint,
            "an IDENTITY that is neither int nor bigint");
    mark_if(is_columnstore && column.type.is_text() &&
                std::ranges::count(table.order, column.id, &index_key::column_id) > 0,
            "a columnstore's ORDER on text");
  }
  if (table.id < 0 && table.distribution == distribution_kind::replicate) {
    found.emplace_back("", "replicated temporary tables");
  }
  if (table.id < 0 && table.partitions) found.emplace_back("", "partitions of temporary tables");
  return found;
}

}  // namespace

void mark_extensions(const table_definition& table, const table_definition& before,
                     const tsql::table_elements& written, tsql::position where, const object_names& objects) {
  const auto old = extensions_of(before);
  for (const auto& each : extensions_of(table)) {
    if (std::ranges::count(old, each) > 0) continue;
    const auto declared =
        std::ranges::find(written.columns, each.first, [](const auto& column) { return column.name.text; });
    objects.beyond_synapse(declared != written.columns.end() ? declared->name.where : where,
                           each.first.empty() ? std::string(each.second)
                                              : fmt::format("{}, as '{}' has", each.second, each.first));
  }
}

}  // namespace sixty::sql::binder
