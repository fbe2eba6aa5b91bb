#pragma once

#include <string>
#include <vector>

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::placer {

/// Writes expressions for people, much as they were written. Comparison keys and conversions that change
/// nothing are left out.
class scalar_writer {
 public:
  explicit scalar_writer(const column_types& types) : types_(types) {}

  const column_types& types() const { return types_; }
  std::string column(column_id id) const;
  std::string write(const scalar& expression) const;
  std::string order_by(const std::vector<sort_key>& order) const;
  /// `partition` is set for a window function.
  std::string write(const aggregate_call& call, const column_list* partition) const;

 private:
  const column_types& types_;
};

}  // namespace sixty::sql::placer
