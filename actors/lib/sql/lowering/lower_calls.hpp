#pragma once

#include "actors/lib/sql/lowering/operator_list.hpp"

namespace sixty::sql::lowering {

/// The same calls, on columns that compare rightly as they are held, which it adds to the rows.
std::vector<aggregate_call> with_comparable_arguments(operator_list& list, fragment& rows,
                                                      std::vector<aggregate_call> calls);
/// Without its order.
physical::call by_position(const fragment& rows, const aggregate_call& call);
/// `columns`, and then those of the calls' arguments and order that are not among them.
column_list with_arguments(column_list columns, const std::vector<aggregate_call>& calls);

fragment lower_aggregate(operator_list& list, const op::aggregate& aggregate, fragment rows,
                         const column_set& needed);

/// Rows above `highest_rank` in the column that it names are about to be dropped.
fragment lower_window(operator_list& list, const op::window& window, fragment rows, const column_set& needed,
                      std::optional<std::pair<column_id, std::int64_t>> highest_rank);

}  // namespace sixty::sql::lowering
