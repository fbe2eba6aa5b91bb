#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// Applies the rules that always pay, and so need no estimates. The query has no `op::apply` left.
void rewrite(bound_select& select, column_types& types);

}  // namespace sixty::sql::optimizer
