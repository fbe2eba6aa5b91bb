#pragma once

#include "actors/control/binder/scalar.hpp"
#include "actors/control/tsql/syntax.hpp"

namespace sixty {

/// Binds a call of a built-in function that is not an aggregate. `rules` is the database's collation.
scalar bind_function(const tsql::expression& call, std::vector<scalar> arguments, collation rules);
/// Throws if sixty has no such function, before its arguments are looked at: some take words that are not
/// columns.
void check_function_exists(const tsql::expression& call);

}  // namespace sixty
