#pragma once

#include "messages/plan/scalar.hpp"

namespace sixty::functions {

/// Whether it calls NEWID(), itself or through a user's function.
bool is_volatile(const scalar& expression);

// These are of the top of an expression, leaving aside what its operands may do.
bool can_fail_itself(const scalar& expression);
bool is_volatile_itself(const scalar& expression);
/// It calls a user's function that has a loop, so it must not be tried on values that no row has.
bool may_loop_itself(const scalar& expression);
/// In tenths of a nanosecond for each row, roughly.
std::uint32_t own_cost(const scalar& expression);

}  // namespace sixty::functions
