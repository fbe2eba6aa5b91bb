#pragma once

#include <string>
#include <vector>

#include "messages/flow.hpp"
#include "messages/snapshot.hpp"

namespace sixty {

/// A result that control makes itself, from metadata alone.
struct small_result {
  std::vector<std::string> names;
  std::vector<sql_type> types;
  std::vector<std::vector<value>> rows;
};

/// DBCC PDW_SHOWSPACEUSED for a table: a row for each distribution or, if it is replicated, for each node.
small_result space_used(const table_version& table, cluster_shape shape);
/// The same for a database: a row for each compute node.
small_result space_used(const database_entry& database, cluster_shape shape);

}  // namespace sixty
