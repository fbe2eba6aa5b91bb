#pragma once

#include <string>
#include <vector>

#include "actors/control/binder/scalar.hpp"

namespace sixty {

/// A column's name in a step's SQL.
std::string engine_column(column_id id);

/// SQL whose value and type are exactly the expression's. The engine's own operators are used only where they
/// mean what T-SQL's do; all else calls our operations, whose signatures are added to `operations`.
std::string write_scalar(const scalar& expression, std::vector<signature>& operations);

}  // namespace sixty
