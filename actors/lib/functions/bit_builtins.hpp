#pragma once

#include <vector>

#include "actors/lib/functions/builtin.hpp"

namespace sixty::functions {

/// LEFT_SHIFT, RIGHT_SHIFT, BIT_COUNT, GET_BIT and SET_BIT.
std::vector<builtin> bit_builtins();

}  // namespace sixty::functions
