#pragma once

#include "actors/lib/functions/operations.hpp"

namespace sixty::functions {

/// A condition gives 1, 0 or NULL. It may keep state, so each thread needs its own.
using row_evaluator = std::function<value(std::span<const value> variables)>;

row_evaluator make_evaluator(const scalar& expression);
kernel make_routine(const std::vector<routine_step>& steps);
/// Whether it calls NEWID(), itself or through another routine.
bool makes_guids(const std::vector<routine_step>& steps);
/// Differs for routines that differ.
std::string routine_name(const std::vector<routine_step>& steps);

/// A function name that no other signature has.
std::string engine_name(const signature& call);

}  // namespace sixty::functions
