#pragma once

#include "actors/lib/sql/optimizer/repeats.hpp"
#include "actors/lib/sql/placement/scalar_writer.hpp"

namespace sixty::sql::placer {

/// Cuts a placed tree at its moves, and writes each piece as one step's SQL.
/// Only the columns that something above needs are read, computed or moved.
class step_writer {
 public:
  /// If `is_fused`, one node reads all of the rows, so there is one step and its moves do nothing.
  step_writer(scalar_writer scalars, const cluster_shape& shape, std::vector<planned_step>& steps,
              bool is_fused = false)
      : scalars_(std::move(scalars)), shape_(shape), steps_(steps), is_fused_(is_fused) {}

  /// Adds the step that gives `outputs`, after all those that feed it.
  void write_step(const relation& rows, const std::vector<scalar>& outputs, std::optional<node_id> sole_node,
                  const std::vector<merge_key>& order = {}, std::optional<std::int64_t> limit = {});

 private:
  // Each gives what can follow FROM, with at least the needed columns.
  std::string write(const op::scan& scan, const relation& rows, const column_set& needed,
                    const std::vector<scalar>& conditions = {});
  std::string write(const op::single_row& row, const relation& rows, const column_set& needed);
  std::string write(const op::values& values, const relation& rows, const column_set& needed);
  std::string write(const op::filter& filter, const relation& rows, const column_set& needed);
  std::string write(const op::compute& compute, const relation& rows, const column_set& needed);
  std::string write(const op::expand& expand, const relation& rows, const column_set& needed);
  std::string write(const op::join& join, const relation& rows, const column_set& needed);
  std::string write(const op::apply& apply, const relation& rows, const column_set& needed);
  std::string write(const op::aggregate& aggregate, const relation& rows, const column_set& needed);
  std::string write(const op::window& window, const relation& rows, const column_set& needed);
  std::string write(const op::top& top, const relation& rows, const column_set& needed);
  std::string write(const op::union_all& all, const relation& rows, const column_set& needed);
  std::string write(const op::previous_round& round, const relation& rows, const column_set& needed);
  std::string write(const op::move& move, const relation& rows, const column_set& needed);

  /// The input, with at least those of `wanted` that it has. The engine spends time on every subquery, so
  /// there are few: unless `stands_alone`, this may be a chain of joins.
  std::string source(const relation& input, column_set wanted, bool stands_alone = false);
  /// All of a step's rows. A fused step computes each repeated grouping once.
  std::string whole_source(const relation& rows, const column_set& needed);
  /// Nothing unless `rows` is a repeated grouping.
  std::optional<std::string> read_repeated(const relation& rows, const column_set& needed);
  std::string subquery(const std::vector<std::string>& items, const std::string& from);
  std::string aliased(const std::string& select);
  /// Those of `needed` that `input` has, which a node passes on.
  std::vector<std::string> passed_on(const column_set& needed, const relation& input) const;
  std::string named(const std::string& sql, column_id id) const;
  std::string conjunction(const std::vector<scalar>& conditions);
  std::string read_input(step_input input, planned_input planned, const column_list& ids,
                         const std::string& shown_name);

  scalar_writer scalars_;
  cluster_shape shape_;
  std::vector<planned_step>& steps_;
  bool is_fused_;
  planned_step current_;
  std::size_t subqueries_ = 0;
  std::vector<optimizer::repeated_grouping> repeated_;
  /// By their positions there: the columns that have been read.
  std::map<std::size_t, column_set> read_of_repeated_;
};

}  // namespace sixty::sql::placer
