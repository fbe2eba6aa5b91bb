#include "actors/control/binder/table_extensions.hpp"

#include <algorithm>
#include <span>

#include "actors/control/tsql/parser.hpp"

namespace sixty {
namespace {

bool is_literal(const tsql::expression& value) {
  return value.kind <= tsql::expression_kind::binary ||
         (value.kind == tsql::expression_kind::unary && is_literal(value.operands[0]));
}

}  // namespace

void mark_extensions(const table_definition& table, const tsql::table_elements& written,
                     std::size_t first_column, tsql::position where, const object_names& objects) {
  const bool is_columnstore = table.storage == storage_kind::columnstore;
  for (std::size_t i = 0; const auto& column : std::span(table.columns).subspan(first_column)) {
    const tsql::position place = i < written.columns.size() ? written.columns[i++].name.where : where;
    const auto mark_if = [&](bool holds, std::string_view what) {
      if (holds) objects.beyond_synapse(place, fmt::format("{}, as '{}' has", what, column.name));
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
  if (table.id > 0 || first_column > 0) return;
  if (table.distribution == distribution_kind::replicate) {
    objects.beyond_synapse(where, "replicated temporary tables");
  }
  if (table.partitions) objects.beyond_synapse(where, "partitions of temporary tables");
}

}  // namespace sixty
