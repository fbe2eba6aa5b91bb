#pragma once

#include "actors/lib/sql/ir/scalar.hpp"
#include "actors/lib/sql/parser/syntax.hpp"

namespace sixty::sql::binder {

/// A literal's value, and the type that its spelling gives it.
scalar bind_literal(const tsql::expression& literal, collation rules);

}  // namespace sixty::sql::binder
