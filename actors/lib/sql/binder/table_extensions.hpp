#pragma once

#include "actors/lib/sql/binder/names.hpp"
#include "actors/lib/sql/parser/statements.hpp"

namespace sixty::sql::binder {

/// Tells `beyond_synapse` of all that Synapse refuses in a table's definition, and that it did not have
/// `before`.
void mark_extensions(const table_definition& table, const table_definition& before,
                     const tsql::table_elements& written, tsql::position where, const object_names& objects);

}  // namespace sixty::sql::binder
