#pragma once

#include "actors/control/planner/planning.hpp"

namespace sixty {

placed place_union(const planning& context, const op::union_all& all,
                   const std::vector<relation_ptr>& inputs);

}  // namespace sixty
