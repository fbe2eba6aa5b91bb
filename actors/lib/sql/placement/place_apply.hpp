#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Places a subquery beside the rows that it runs for. If one of `conditions` is just its result, or the
/// opposite, it may become a semi or anti join, and that condition is then removed.
placed place_apply(const planning& context, const op::apply& apply, const placed& outer,
                   const relation_ptr& inner, std::vector<scalar>& conditions);

/// Runs a tree that depends on rows from elsewhere on the control node, with all that it reads gathered
/// there.
placed place_on_control(const planning& context, const relation_ptr& dependent);

}  // namespace sixty::sql::placer
