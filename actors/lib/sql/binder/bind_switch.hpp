#pragma once

#include "actors/lib/sql/binder/rewrite.hpp"

namespace sixty::sql::binder {

/// Throws unless the table has that partition.
std::uint32_t partition_number(const table_definition& table, const tsql::expression& written,
                               const binding& context);
/// All of them, if no partition is given.
segment_list segments_in(const table_version& table, std::optional<std::uint32_t> partition);
bound_definition bind_switch(const table_version& source, const tsql::alteration::switch_rows& written,
                             const binding& context);

}  // namespace sixty::sql::binder
