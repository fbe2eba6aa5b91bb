#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Places `input` when its first reader comes, and ends it with a move. Its readers may then be in any steps,
/// and all get the same rows, computed once.
placed place_shared(const planning& context, const op::shared& shared, const relation_ptr& input);

}  // namespace sixty::sql::placer
