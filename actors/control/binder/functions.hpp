#pragma once

#include <string>
#include <vector>

#include "actors/control/binder/expression_binder.hpp"

namespace sixty {

/// Binds a call of a function that is neither an aggregate nor a window's.
scalar bind_function(const tsql::expression& call, const expression_binder& binder);

/// All of those functions, in order.
std::vector<std::string> function_names();

}  // namespace sixty
