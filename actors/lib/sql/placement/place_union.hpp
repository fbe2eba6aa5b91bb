#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

placed place_union(const planning& context, const op::union_all& all,
                   const std::vector<relation_ptr>& inputs);

}  // namespace sixty::sql::placer
