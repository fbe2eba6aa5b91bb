#pragma once

#include "actors/lib/functions/evaluator.hpp"
#include "actors/lib/values/decimal.hpp"

namespace sixty::functions {

/// What a cast or arithmetic of exact numbers can give, before it is checked against its type. Nothing if it
/// may divide by zero or pass 38 digits.
std::optional<values::exact_range> unchecked_bounds(const scalar& call);

}  // namespace sixty::functions
