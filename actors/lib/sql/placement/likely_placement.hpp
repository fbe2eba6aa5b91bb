#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// Where the rows of a tree that has no moves yet will probably be. It is only good for costs.
placement likely_placement(const planning& context, const relation& rows);

}  // namespace sixty::sql::placer
