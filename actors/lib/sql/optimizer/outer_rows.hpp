#pragma once

#include "actors/lib/sql/optimizer/renaming.hpp"

namespace sixty::sql::optimizer {

/// The distinct values of the outer columns that a subquery uses. They stand in for the outer rows.
struct domain {
  relation_ptr rows;
  /// Its column for each of those outer columns.
  column_map names;
  /// They hold between an outer row and just one row of the domain.
  std::vector<scalar> conditions;
};

/// The rows that a subquery runs for.
class outer_rows {
 public:
  outer_rows(relation_ptr rows, column_types& types) : rows_(std::move(rows)), types_(types) {}

  /// Reading them again can change this, so that all readers get the same rows.
  const relation_ptr& rows() const { return rows_; }
  bool is_used_by(const relation& subquery) const;
  bool is_used_by(const scalar& expression) const;

  /// The `inner` rows that pass the conditions with some outer row.
  relation_ptr with_partner(const relation_ptr& inner, std::vector<scalar> conditions);
  domain domain_for(const relation& subquery);

 private:
  /// The rows once more, with new ids for those of `wanted` that they have.
  relation_ptr read_again(column_set wanted, column_map& names);

  relation_ptr rows_;
  column_types& types_;
};

/// Whether two columns are equal as grouping has it, or both NULL.
scalar same_value(column_id first, column_id second, const column_types& types);

}  // namespace sixty::sql::optimizer
