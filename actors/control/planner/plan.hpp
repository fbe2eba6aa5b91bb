#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/control/binder/relation.hpp"
#include "messages/step.hpp"

namespace sixty {

struct planned_step {
  /// Its inputs name no segments yet, since each node reads its own.
  step work;
  /// For each input, its table, or null for moved rows.
  std::vector<table_ptr> tables;
  /// The one node that runs it. If unset, every compute node does.
  std::optional<node_id> sole_node;
};

struct merge_key {
  std::size_t position = 0;
  bool descending = false;
};

/// Steps run in order. Each but the last moves its rows, and an input's `moved_by_step` is an index into
/// them.
struct query_plan {
  std::vector<planned_step> steps;
  /// The last step gives these columns, and then the keys by which each node has sorted its rows.
  std::vector<std::string> column_names;
  std::vector<merge_key> order;
  std::optional<std::int64_t> limit;
};

query_plan plan_query(bound_query query, cluster_shape shape);

}  // namespace sixty
