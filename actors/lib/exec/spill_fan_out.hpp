#pragma once

#include <algorithm>

#include "actors/lib/exec/query_memory.hpp"

namespace sixty::exec {

/// Into how many partitions a join or an aggregate spills at a time. They share the floor for their open
/// blocks.
inline std::size_t spill_fan_out(const query_memory& memory) {
  return std::clamp<std::size_t>(memory.floor() / (128 * kibibyte), 8, 32);
}

}  // namespace sixty::exec
