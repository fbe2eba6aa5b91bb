#pragma once

#include "messages/plan/scalar.hpp"

namespace sixty::functions {

/// Of an expression that uses no column. It throws T-SQL's errors.
value value_of(const scalar& expression);

}  // namespace sixty::functions
