#pragma once

#include "actors/lib/sql/ir/relation.hpp"
#include "messages/plan/external_files.hpp"

namespace sixty::sql::optimizer {

struct chosen_files {
  std::vector<file_piece> files;
  /// The ids of the columns whose values in folders' names ruled other files out.
  std::vector<std::int32_t> pruned_by;
};

/// FolderPruning passes over an external table's files whose key=value folders no row could pass with.
///
/// It is wrong for a file that has such a column itself. In
///   SELECT * FROM Events WHERE day = '2024-01-02'
/// the folder day=2024-01-01 may hold late rows of that day. So at least one file is always read, and the
/// scan fails if its files have those columns, whereupon the statement starts again without this rule.
chosen_files files_to_read(const op::scan& scan, const std::vector<scalar>& conditions);

}  // namespace sixty::sql::optimizer
