#pragma once

#include "actors/lib/sql/lowering/operator_list.hpp"

namespace sixty::sql::lowering {

/// Makes the operators of one step, from the bottom of its part of the tree up.
class step_builder {
 public:
  /// `earlier` has the steps whose moves it may read.
  step_builder(placer::query_planner& planner, const cluster_shape& shape,
               std::span<const placer::planned_step> earlier, placer::planned_step& step);

  /// Gives the keys by which the rows are sorted. They come after the step's columns, if several nodes run
  /// it.
  std::vector<merge_key> build(const op::top& arrangement);

 private:
  /// It gives at least the columns that are needed of `rows`.
  fragment lower(const relation& rows);
  fragment lower(const op::scan& scan, const relation& rows, const std::vector<scalar>& conditions = {});
  fragment lower(const op::single_row& row, const relation& rows);
  fragment lower(const op::values& values, const relation& rows);
  fragment lower(const op::move& move, const relation& rows);
  fragment lower(const op::shared& shared, const relation& rows);
  fragment lower(const op::previous_round& round, const relation& rows);
  fragment lower(const op::filter& filter, const relation& rows);
  fragment lower(const op::barrier& barrier, const relation& rows);
  fragment lower(const op::compute& compute, const relation& rows);
  fragment lower(const op::expand& expand, const relation& rows);
  fragment lower(const op::join& join, const relation& rows);
  static fragment lower(const op::apply& apply, const relation& rows);
  fragment lower(const op::aggregate& aggregate, const relation& rows);
  fragment lower(const op::window& window, const relation& rows);
  fragment lower(const op::top& top, const relation& rows);
  fragment lower(const op::union_all& all, const relation& rows);

  fragment read(step_input input, placer::planned_input planned, column_list columns, std::string name);
  fragment read_given(const batch& rows, const column_list& columns);
  /// Its rows go by `columns`, which it takes from `sources`.
  void rename(fragment& rows, const column_list& columns, const column_list& sources,
              const column_set& needed);
  /// Gives the keys that it has added.
  std::vector<sort_key> arrange(fragment& rows, const op::top& top, const column_set& needed);
  const column_set& needs(const relation& rows) const { return planner_.needs().at(&rows); }

  placer::query_planner& planner_;
  const cluster_shape& shape_;
  std::span<const placer::planned_step> earlier_;
  placer::planned_step& step_;
  operator_list list_;
  std::uint32_t key_filters_ = 0;
  /// For each shared input, its exchange and the columns that that has.
  std::map<const relation*, std::pair<std::uint32_t, fragment>> shared_;
  /// What a filter allows of the ranks of the windows directly beneath it.
  std::map<const relation*, std::pair<column_id, std::int64_t>> highest_ranks_;
};

}  // namespace sixty::sql::lowering
