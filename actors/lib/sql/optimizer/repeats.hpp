#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// ShareRepeats computes once, as an op::shared, a grouping or a costly join that a query has in several
/// places, as when it reads a common table or a view twice. Rows that no place wants are filtered out first.
///
/// Copies stay apart where each would read other tables anyway. In
///   FROM AllSales a JOIN AllSales b ON ... WHERE a.Channel = 'web' AND b.Channel = 'store'
/// each filter leaves one input of the view's UNION ALL.
void share_repeats(bound_select& select, column_types& types);

}  // namespace sixty::sql::optimizer
