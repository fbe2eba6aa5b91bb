#pragma once

#include "actors/lib/exec/query_memory.hpp"
#include "actors/lib/functions/evaluator.hpp"

namespace sixty::exec {

/// Counts one holder's computed texts against a step's memory. They cannot be spilled, so they may pass the
/// step's share, and other operators then spill. It refuses only what would take the step past all of the
/// engine's.
functions::memory_gate make_memory_gate(query_memory& memory);

}  // namespace sixty::exec
