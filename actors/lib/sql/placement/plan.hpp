#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/lib/sql/binder/bind_statement.hpp"
#include "actors/lib/sql/ir/placement.hpp"
#include "actors/lib/sql/optimizer/estimates.hpp"
#include "actors/lib/sql/optimizer/pruning.hpp"
#include "actors/lib/sql/placement/column_needs.hpp"
#include "messages/plan/history.hpp"
#include "messages/plan/step.hpp"

namespace sixty::sql::placer {

/// Where one of a step's inputs gets its rows, before that is divided among the nodes.
struct planned_input {
  /// Null unless it is a table's rows.
  table_ptr table;
  segment_list segments;
  /// Every node that runs the step has all of these rows, and not a share of them.
  bool is_whole = false;
  /// Of an external table.
  std::vector<file_piece> files;
};

struct planned_step {
  /// Its inputs name no segments yet, since each node reads its own.
  step work;
  std::vector<planned_input> inputs;
  /// The one node that runs it. If unset, the compute nodes do.
  std::optional<node_id> sole_node;
  /// How its rows move. Unset if they are returned, or are written on the nodes where they already are.
  std::optional<op::move> move;
  std::vector<std::string> column_names;
  std::vector<sql_type> types;
  /// The earlier steps whose rows it reads.
  std::vector<std::uint32_t> feeders;
  /// It reads all the rows itself, so the moves beneath it do nothing.
  bool is_fused = false;

  // For people.
  std::string sql;
  std::vector<std::string> tables;
  /// One for each operator.
  std::vector<std::string> operator_names;

  // Parts of the placed tree, which last as long as the planner does.
  const relation* root = nullptr;
  column_list columns;
  /// The move that stands for its rows. Null for the last step.
  const relation* moved_to = nullptr;
};

/// Steps run in order. Each but the last moves its rows, and an input's `moved_by_step` is an index into
/// them. The last returns its rows, or writes them to `target`.
struct query_plan {
  std::vector<planned_step> steps;
  std::optional<binder::bound_write> target;
  /// Those that the query reads as it was written, even if the catalog or a contradiction spares it the scan.
  std::vector<table_ptr> tables;
  /// The last step gives these columns, and then the keys by which each node has sorted its rows.
  std::vector<std::string> column_names;
  std::vector<merge_key> order;
  /// Even where one node gives all the rows, and so no keys.
  bool is_sorted = false;
  std::optional<std::int64_t> limit;
  /// The node that reads all of the rows, if one does. The moves then stay within it, and the engine gets one
  /// step.
  std::optional<node_id> fused_on;
  /// The steps as people see them, which has those that are fused too.
  std::vector<step_record> shown;
  /// For people: the lines of the plan as a tree.
  std::vector<std::string> tree;
};

/// Whether a step after `step` reads the rows that `feeder` moved.
bool is_read_after(const query_plan& plan, std::uint32_t feeder, std::size_t step);

/// A plan for people has no operators, and has every move as a step.
enum class plan_reader : bool { engine, person };

/// Decides where a query's rows go, and writes its steps.
class query_planner {
 public:
  query_planner(binder::bound_query query, const cluster_shape& shape);
  query_planner(const query_planner&) = delete;

  /// The plan, but for its steps and what is shown of them.
  const query_plan& outline() const { return outline_; }
  /// With no operators yet.
  std::vector<planned_step> steps() const;

  const placed& rows() const { return rows_; }
  const op::top& arrangement() const { return query_.select.arrangement; }
  const column_needs& needs() const { return needs_; }
  column_types& types() { return query_.types; }
  const column_types& types() const { return query_.types; }
  const optimizer::estimates& guess() const { return guess_; }

 private:
  std::vector<table_ptr> tables_;
  binder::bound_query query_;
  cluster_shape shape_;
  optimizer::estimates guess_;
  placed rows_;
  query_plan outline_;
  column_list outputs_;
  column_needs needs_;
};

/// How rows find their distributions in a table.
routing routing_for(const table_version& written, const cluster_shape& shape);

flow_target target_for(const table_version& table);

}  // namespace sixty::sql::placer
