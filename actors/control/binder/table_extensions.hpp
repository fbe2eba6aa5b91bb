#pragma once

#include "actors/control/binder/names.hpp"
#include "actors/control/tsql/statements.hpp"

namespace sixty {

/// Tells `beyond_synapse` of all that a table's definition has, from that column on, which Synapse refuses.
void mark_extensions(const table_definition& table, const tsql::table_elements& written,
                     std::size_t first_column, tsql::position where, const object_names& objects);

}  // namespace sixty
