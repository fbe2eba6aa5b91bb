#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"

namespace sixty::sql::binder {

/// UPDATE, DELETE or MERGE, as a query for the rows to mark as deleted and the rows to add. An update does
/// both.
bound_select bind_row_changes(const tsql::query_statement& written, bound_write& write,
                              const binding& context);

}  // namespace sixty::sql::binder
