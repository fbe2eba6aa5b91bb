#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"

namespace sixty::sql::binder {

/// What a statement's OUTPUT can name, besides the rows that it stores.
struct changed_rows {
  scope names{nullptr};
  /// The table's columns as they were. None if the statement goes through a view that has others.
  std::optional<std::vector<output_column>> deleted;
};

/// UPDATE, DELETE or MERGE, as a query for the rows to mark as deleted and the rows to add. An update does
/// both.
bound_select bind_row_changes(const tsql::query_statement& written, bound_write& write, changed_rows& changed,
                              const binding& context);

}  // namespace sixty::sql::binder
