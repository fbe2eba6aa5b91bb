#pragma once

#include "actors/control/planner/estimates.hpp"

// Where a column's statistics show that its texts are ASCII, the engine's own operators can mean what T-SQL's
// do, with no comparison key.
namespace sixty {

/// Whether two of its values are equal only if their bytes are.
bool has_one_spelling(const scalar& column, const estimates& facts);
/// An equality or a list of such a column and constants, as one of the column itself and those constants as
/// it would spell them.
std::optional<scalar> on_own_spelling(const scalar& condition, const estimates& facts);
/// What follows the column in the engine's own LIKE, if that would do.
std::optional<std::string> plain_like(const scalar& call, const estimates& facts);

}  // namespace sixty
