#pragma once

#include "actors/lib/sql/binder/rewrite.hpp"

namespace sixty::sql::binder {

/// Throws unless it exists and may be altered.
found_table altered_table(const tsql::alter_table_statement& written, const object_names& objects);
bound_definition bind_alteration(const tsql::alter_table_statement& written, const binding& context,
                                 std::uint64_t delta_limit);

}  // namespace sixty::sql::binder
