#pragma once

#include "actors/control/planner/plan.hpp"

namespace sixty {

/// Cuts a placed tree at its moves, and writes each piece as one step's SQL.
/// Only the columns that something above needs are read, computed or moved.
class step_writer {
 public:
  step_writer(const column_types& types, cluster_shape shape, std::vector<planned_step>& steps)
      : types_(types), shape_(shape), steps_(steps) {}

  /// Adds the last step, after all those that feed it.
  void write_return(const relation& rows, const std::vector<scalar>& outputs,
                    const std::vector<merge_key>& order, std::optional<std::int64_t> limit,
                    std::optional<node_id> sole_node);

 private:
  void finish(const relation& rows, const std::vector<scalar>& outputs, const std::string& suffix,
              std::optional<node_id> sole_node);

  /// Each gives a SELECT of the needed columns.
  std::string write(const relation& rows, const column_set& needed);
  std::string write(const op::scan& scan, const relation& rows, const column_set& needed);
  static std::string write(const op::single_row& row, const relation& rows, const column_set& needed);
  std::string write(const op::filter& filter, const relation& rows, const column_set& needed);
  std::string write(const op::compute& compute, const relation& rows, const column_set& needed);
  std::string write(const op::join& join, const relation& rows, const column_set& needed);
  std::string write(const op::aggregate& aggregate, const relation& rows, const column_set& needed);
  std::string write(const op::top& top, const relation& rows, const column_set& needed);
  std::string write(const op::move& move, const relation& rows, const column_set& needed);

  /// The input as an item of a FROM clause, with those of `wanted` that it has.
  std::string subquery(const relation& input, column_set wanted);
  std::string conjunction(const std::vector<scalar>& conditions, column_set& used);
  std::string comparable(column_id id);
  std::string extreme(std::string_view function, column_id id);
  std::string write_aggregate(const aggregate_call& call);
  std::string read_input(step_input input, table_ptr table, const std::vector<column_id>& ids);

  const column_types& types_;
  cluster_shape shape_;
  std::vector<planned_step>& steps_;
  planned_step current_;
  std::size_t subqueries_ = 0;
};

}  // namespace sixty
