#pragma once

#include "actors/lib/sql/optimizer/estimates.hpp"
#include "actors/lib/sql/placement/plan.hpp"

namespace sixty::sql::explain {

inline constexpr std::string_view fused_note =
    "One node reads all of this query's rows, so its moves stay within that node.";

/// PDW's name for a move of rows that are computed on `source` or, if that is unset, on every compute node.
std::string_view move_name(op::move_kind kind, std::optional<node_id> source);
/// One line for each join, grouping, scan and move, with the reason for each move.
std::vector<std::string> plan_as_tree(const placer::query_plan& plan, const relation& root,
                                      const column_types& types, const cluster_shape& shape);

}  // namespace sixty::sql::explain
