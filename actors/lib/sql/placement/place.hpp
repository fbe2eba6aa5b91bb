#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Adds the moves that a bound tree needs. `conditions` are filters from above; each goes as far down as it
/// may.
placed place(const planning& context, const relation_ptr& node, std::vector<scalar> conditions = {});

}  // namespace sixty::sql::placer
