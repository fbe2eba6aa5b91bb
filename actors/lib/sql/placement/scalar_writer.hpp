#pragma once

#include <string>
#include <vector>

#include "actors/lib/sql/optimizer/estimates.hpp"
#include "actors/lib/sql/placement/plan.hpp"

namespace sixty::sql::placer {

/// Writes SQL whose value and type are exactly an expression's. The engine's own operators are used only
/// where they mean what T-SQL's do; all else calls our operations.
class scalar_writer {
 public:
  scalar_writer(const column_types& types, const optimizer::estimates& facts, plan_reader reader)
      : types_(types), facts_(facts), reader_(reader) {}

  /// For another step.
  scalar_writer fresh() const { return {types_, facts_, reader_}; }
  const column_types& types() const { return types_; }
  bool is_for_people() const { return reader_ == plan_reader::person; }
  /// The operations that what has been written calls.
  std::vector<signature> take_operations() { return std::move(operations_); }

  std::string column(column_id id) const;
  std::string write(const scalar& expression);
  std::string comparable(column_id id) { return write(make_comparable(types_.reference(id))); }
  /// The same, where only equality matters and not order.
  std::string groupable(column_id id);
  /// NULL sorts lowest in T-SQL.
  std::string sort_item(const std::string& sql, bool descending) const;
  std::string order_by(const std::vector<sort_key>& order);
  /// `partition` is set for a window function.
  std::string write(const aggregate_call& call, const column_list* partition);

 private:
  std::string write_call(const scalar& call, const std::vector<std::string>& operands);
  std::string write_function(const aggregate_call& call, bool is_windowed);

  const column_types& types_;
  const optimizer::estimates& facts_;
  plan_reader reader_;
  std::vector<signature> operations_;
};

}  // namespace sixty::sql::placer
