#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"

namespace sixty::sql::binder {

/// NULL if it has none.
scalar default_of(const column_definition& column, const binding& context);
/// A value as the column stores it.
scalar as_stored(scalar given, const column_definition& column, const binding& context, tsql::position where);

/// Makes whole rows of the values that an INSERT gives.
class row_maker {
 public:
  /// With no `columns`, the values are for all that take any, unless there are none, as in DEFAULT VALUES.
  row_maker(bound_write& write, const std::vector<tsql::identifier>& columns, bool has_values,
            const binding& context, tsql::position where);

  /// Each value goes straight to its column's type, so that one row's values cannot change how another's are
  /// read.
  std::vector<scalar> row_of(std::vector<scalar> cells) const;
  const std::vector<std::size_t>& positions() const { return filled_; }

 private:
  const table_definition& table_;
  const binding& context_;
  tsql::position where_;
  /// The positions of the columns that get values, in the order of those values.
  std::vector<std::size_t> filled_;
  std::vector<scalar> defaults_;
};

}  // namespace sixty::sql::binder
