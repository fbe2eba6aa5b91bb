#pragma once

#include "actors/lib/sql/placement/plan.hpp"

namespace sixty::sql::explain {

/// A plan for people as PDW's dsql_query document. `statement` is the text that was explained.
std::string plan_xml(const placer::query_plan& plan, std::string_view statement, const cluster_shape& shape,
                     const std::optional<std::vector<std::string>>& suggested_views = std::nullopt);

/// Of a plan whose steps are for people. `last_rows` is what the last is expected to give.
std::vector<step_record> step_records(const placer::query_plan& plan, double last_rows,
                                      const cluster_shape& shape);

}  // namespace sixty::sql::explain
