#pragma once

#include "actors/lib/segment/leaf_type.hpp"
#include "actors/lib/vectors/column.hpp"

namespace sixty::lake {

/// How a file's integers become a column's: as origin + stored / step * factor. It is found by asking the
/// loader's own conversion about a few values, so it has no rules of its own about types.
class unit_change {
 public:
  /// Nothing unless both are integers underneath.
  static std::optional<unit_change> between(const parquet::leaf_type& stored, const sql_type& column);

  /// Only multiples of it convert exactly.
  std::int64_t step() const { return step_; }
  bool is_none() const { return step_ == 1 && factor_ == 1 && origin_ == 0; }
  /// For a value within a range that `apply` has passed.
  std::int64_t operator()(std::int64_t steps) const { return origin_ + steps * factor_; }
  /// Nothing unless the column holds every multiple of the step from the one at or below `least` to the one
  /// at or above `greatest`.
  std::optional<vectors::value_range> apply(vectors::value_range stored) const;

 private:
  std::optional<std::int64_t> ask(int128 stored) const;

  parquet::leaf_type stored_;
  sql_type column_;
  std::int64_t step_ = 1;
  std::int64_t factor_ = 1;
  std::int64_t origin_ = 0;
};

}  // namespace sixty::lake
