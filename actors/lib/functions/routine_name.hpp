#pragma once

#include "messages/plan/scalar.hpp"

namespace sixty::functions {

/// Differs for routines that differ.
std::string routine_name(const std::vector<routine_step>& steps);

}  // namespace sixty::functions
