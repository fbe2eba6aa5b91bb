#pragma once

#include "actors/control/planner/plan.hpp"

namespace sixty {

/// A plan for people as PDW's dsql_query document. `statement` is the text that was explained.
std::string explain(const query_plan& plan, std::string_view statement, cluster_shape shape);

}  // namespace sixty
