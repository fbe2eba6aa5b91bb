#pragma once

#include "actors/lib/schema/shared_segments.hpp"
#include "actors/lib/sql/binder/rewrite.hpp"

namespace sixty::sql::binder {

/// Throws unless the table has that partition.
std::uint32_t partition_number(const table_definition& table, const tsql::expression& written,
                               const binding& context);
/// The segments that have live rows in those partitions, with their other rows left out.
segment_list parts_in(const table_version& table, const schema::partition_set& partitions);
bound_definition bind_switch(const table_version& source, const tsql::alteration::switch_rows& written,
                             const binding& context);

}  // namespace sixty::sql::binder
