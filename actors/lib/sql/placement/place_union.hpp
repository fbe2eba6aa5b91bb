#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

placed place_union(const planning& context, const op::union_all& all,
                   const std::vector<relation_ptr>& inputs);

/// An input's placement, in terms of the `columns` that a node gives for its `sources`.
placement as_seen_above(placement where, const column_list& sources, const column_list& columns);

}  // namespace sixty::sql::placer
