#pragma once

#include "actors/lib/sql/lowering/fragment.hpp"
#include "actors/lib/sql/placement/plan.hpp"

namespace sixty::sql::lowering {

/// A step's operators so far, and the ways to put more on a fragment.
class operator_list {
 public:
  using operator_plan = decltype(physical::node::what);

  operator_list(column_types& types, const optimizer::estimates& facts, placer::planned_step& step)
      : types(types), facts_(facts), step_(step) {}

  /// Gives the operator's place. `name` is for people.
  std::uint32_t add(operator_plan plan, physical::positions inputs, const column_list& columns,
                    std::string name);
  /// The operator takes the fragment's rows, and gives `columns`.
  void put_on(fragment& rows, operator_plan plan, column_list columns, std::string name);
  physical::node& at(std::uint32_t place) { return step_.work.operators[place]; }

  /// Makes it give just these, each from its expression.
  void project(fragment& rows, const std::vector<std::pair<column_id, scalar>>& columns);
  /// Makes it give just these, in this order.
  void keep(fragment& rows, const column_list& columns);
  /// Adds the columns that it lacks, and gives the one that holds each expression.
  column_list compute(fragment& rows, std::vector<scalar> expressions);

  /// Has the workers divide the rows in the cheapest way that its operators allow.
  void settle(fragment& rows);
  /// Has one worker read a scan of few rows.
  void read_whole(fragment& rows);
  /// Brings all the rows to one worker, after all of them have done the fragment's work.
  void gather(fragment& rows, std::vector<merge_key> order = {});
  /// Divides the rows anew, so that those that agree on `keys` are in one partition.
  void repartition(fragment& rows, const column_list& keys, std::uint32_t partitions);
  /// Ends the fragment's stage, and gives the place of the exchange that has its rows.
  std::uint32_t store(fragment& rows, const column_list& keys = {}, std::uint32_t partitions = 1);
  /// Reads the exchange's columns at those positions, as `columns`.
  fragment read_stored(std::uint32_t exchange, physical::positions positions, column_list columns);

  /// What is equal, as it is held, just where the column's values are equal.
  scalar groupable(column_id id) const;
  /// About how many different values a table has in the column. 0 unless it is a stored one.
  double stored_values_of(column_id id) const;
  /// Computes what orders as each key does, and leaves out the keys that have one value.
  std::vector<sort_key> comparable(fragment& rows, const std::vector<sort_key>& order);

  column_types& types;

 private:
  void set_reading(fragment& rows, physical::reading reads);

  const optimizer::estimates& facts_;
  placer::planned_step& step_;
};

std::vector<merge_key> by_position(const fragment& rows, const std::vector<sort_key>& order);
/// Enough that each one's hash table fits a core's cache.
std::uint32_t partitions_for(double rows);
/// Those of the fragment's columns, in its order.
column_list columns_among(const fragment& rows, const column_set& wanted);

}  // namespace sixty::sql::lowering
