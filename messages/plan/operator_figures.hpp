#pragma once

#include <cstdint>

#include "messages/base/fields.hpp"

namespace sixty {

/// What one operator did, summed over its workers.
struct operator_figures {
  std::uint64_t rows = 0;
  /// Without the time of its inputs.
  std::uint64_t microseconds = 0;
  /// Only the last has these: the most that the whole step held, and what it spilled.
  std::uint64_t step_memory = 0;
  std::uint64_t step_spilled = 0;
  SIXTY_FIELDS(rows, microseconds, step_memory, step_spilled)
};

}  // namespace sixty
