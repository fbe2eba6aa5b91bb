#pragma once

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

/// One SELECT, with the query's ORDER BY.
bound_select bind_select(const tsql::query& query, const binding& context);
/// The query's ORDER BY and OFFSET, over rows that are already bound.
bound_select bind_order_over(bound_select rows, const tsql::query& query, const binding& context);

}  // namespace sixty::sql::binder
