#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/catalog/segment.hpp"
#include "messages/plan/external_files.hpp"
#include "messages/plan/flow.hpp"
#include "messages/plan/operators.hpp"

namespace sixty {

struct scanned_segment {
  segment_file file;
  std::uint64_t rows = 0;
  /// The table's columns after this one were added later.
  std::int32_t last_column = 0;
  row_id first_row_id = 0;
  row_marks deleted;
  /// The node that has its distribution. Any other reads a copy.
  node_id holder = 0;

  SIXTY_FIELDS(file, rows, last_column, first_row_id, deleted, holder)
};

/// Rows that travel with a step: a distribution's deltas, or a VALUES list.
struct given_rows {
  distribution_id distribution = control_distribution;
  batch rows;
  SIXTY_FIELDS(distribution, rows)
};

/// Rows that a step reads: a table's segments or files, or what an earlier step moved to this node.
struct step_input {
  std::vector<column_definition> columns;
  std::vector<scanned_segment> segments;
  std::vector<given_rows> given;
  std::optional<std::uint32_t> moved_by_step;
  /// The rows that the senders say they moved here. The node must find as many.
  std::uint64_t moved_rows = 0;
  std::optional<scanned_files> files;

  SIXTY_FIELDS(columns, segments, given, moved_by_step, moved_rows, files)
};

/// One node's share of a part of a query.
struct step {
  /// The last gives the step's rows.
  std::vector<physical::node> operators;
  std::vector<step_input> inputs;
  /// Where the rows go. Without it they are returned to the session, unless they are exported.
  std::optional<routing> move;
  flow_target target;
  std::optional<file_export> exported;

  /// Whether its engine sends `files_done` before it ends.
  bool reports_files() const {
    return exported || std::ranges::any_of(inputs, [](const step_input& each) {
             return each.files && each.files->rule.tolerates_rejects();
           });
  }

  SIXTY_FIELDS(operators, inputs, move, target, exported)
};

/// Columns with the ids 1, 2, 3 and so on, as moved rows have.
std::vector<column_definition> numbered_columns(const std::vector<sql_type>& types);

}  // namespace sixty
