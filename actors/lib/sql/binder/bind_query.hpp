#pragma once

#include <functional>

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

bound_select bind_query(const tsql::query& query, const binding& context);
/// For a query inside another: its TOP is applied, and it may have ORDER BY only for that.
bound_select bind_subquery(const tsql::query& query, const binding& context);

/// Converts all inputs' columns to their common types, and puts the rows together.
bound_select union_all(std::vector<bound_select> inputs, column_types& types, const cast_site& site);
/// Rows whose cells have `columns`' types already.
bound_select rows_of_values(std::vector<std::vector<scalar>> rows, const std::vector<relation_ptr>& sources,
                            column_types& types);
/// Each row's cells, and the relation that they are computed over, which has their subqueries.
std::pair<std::vector<std::vector<scalar>>, std::vector<relation_ptr>> bind_cells(const tsql::query& values,
                                                                                  const binding& context);

/// Calls `bind` with the query's common tables in scope.
bound_select with_common_tables(const tsql::query& query, const binding& context,
                                const std::function<bound_select(const binding&)>& bind);
/// Applies its TOP, which still needs its order.
bound_select without_order(bound_select rows);
/// The cells of a SELECT that reads nothing, as the terms of a long UNION ALL often are.
std::optional<std::vector<scalar>> as_constant_row(const bound_select& select);

}  // namespace sixty::sql::binder
