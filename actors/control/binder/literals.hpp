#pragma once

#include "actors/control/binder/scalar.hpp"
#include "actors/control/tsql/syntax.hpp"

namespace sixty {

/// A literal's value, and the type that its spelling gives it.
scalar bind_literal(const tsql::expression& literal, collation rules);

}  // namespace sixty
