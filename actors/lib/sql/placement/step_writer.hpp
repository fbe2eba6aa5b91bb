#pragma once

#include "actors/lib/sql/placement/plan.hpp"
#include "actors/lib/sql/placement/scalar_writer.hpp"

namespace sixty::sql::placer {

/// Cuts a placed tree at its moves into steps, and writes each one's SQL for people.
class step_writer {
 public:
  step_writer(const column_types& types, const column_needs& needs, const cluster_shape& shape,
              std::vector<planned_step>& steps)
      : scalars_(types), needs_(needs), shape_(shape), steps_(steps) {}

  /// Adds the step that gives `outputs`, after all those that feed it.
  void write_step(const relation& rows, const column_list& outputs, std::optional<node_id> sole_node,
                  const op::top& arrangement = {});

 private:
  // Each gives what can follow FROM, with at least the needed columns.
  std::string write(const op::scan& scan, const relation& rows, const column_set& needed);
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
  std::string write(const op::shared& shared, const relation& rows, const column_set& needed);
  std::string write(const op::barrier& barrier, const relation& rows, const column_set& needed);
  std::string write(const op::move& move, const relation& rows, const column_set& needed);

  /// The input, with at least those of `wanted` that it has. Unless `stands_alone`, it may be a chain of
  /// joins.
  std::string source(const relation& input, column_set wanted, bool stands_alone = false);
  std::string subquery(const std::vector<std::string>& items, const std::string& from);
  std::string aliased(const std::string& select);
  /// Those of `needed` that `input` has, which a node passes on.
  std::vector<std::string> passed_on(const column_set& needed, const relation& input) const;
  std::string named(const std::string& sql, column_id id) const;
  std::string conjunction(const std::vector<scalar>& conditions);

  scalar_writer scalars_;
  const column_needs& needs_;
  cluster_shape shape_;
  std::vector<planned_step>& steps_;
  planned_step current_;
  std::size_t subqueries_ = 0;
};

}  // namespace sixty::sql::placer
