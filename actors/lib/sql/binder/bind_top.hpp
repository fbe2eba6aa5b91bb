#pragma once

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

/// Applies TOP, or OFFSET and FETCH, to rows whose order is in their arrangement.
void apply_limits(bound_select& rows, const tsql::query& query, const binding& context);

}  // namespace sixty::sql::binder
