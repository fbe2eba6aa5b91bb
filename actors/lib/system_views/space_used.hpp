#pragma once

#include "actors/lib/system_views/small_result.hpp"
#include "messages/catalog/snapshot.hpp"
#include "messages/plan/flow.hpp"

namespace sixty::system_views {

/// DBCC PDW_SHOWSPACEUSED for a table: a row for each distribution or, if it is replicated, for each node.
small_result space_used(const table_version& table, const cluster_shape& shape);
/// The same for a database: a row for each compute node.
small_result space_used(const database_entry& database, const cluster_shape& shape);

/// DBCC PDW_SHOWPARTITIONSTATS: a row for each partition of each distribution.
small_result partition_statistics(const table_version& table, const cluster_shape& shape);
/// sp_spaceused, for a table or, given null, for the database.
std::vector<small_result> space_summary(const table_version* table, const database_entry& database,
                                        const cluster_shape& shape);

}  // namespace sixty::system_views
