#pragma once

#include "actors/lib/sql/placement/plan.hpp"

namespace sixty::sql::explain {

/// A query's steps, with what people are shown of them.
placer::query_plan plan_query(binder::bound_query query, const cluster_shape& shape,
                              placer::plan_reader reader = placer::plan_reader::engine);

}  // namespace sixty::sql::explain
