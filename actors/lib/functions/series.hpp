#pragma once

#include <algorithm>

#include "messages/base/error.hpp"
#include "messages/types/value.hpp"

namespace sixty::functions {

/// How many values GENERATE_SERIES gives, from arguments in the same units.
inline std::int64_t series_length(int128 start, int128 stop, int128 step) {
  constexpr std::int64_t longest = 1'000'000'000'000'000;
  if (step == 0) fail(errc::bad_argument_value, "The step of GENERATE_SERIES cannot be 0.");
  if (stop != start && (stop < start) != (step < 0)) return 0;
  int128 distance = 0;
  if (__builtin_sub_overflow(stop, start, &distance) || distance / step >= longest)
    fail(errc::past_limit, "GENERATE_SERIES gives {} values at most.", longest);
  return static_cast<std::int64_t>(distance / step) + 1;
}

}  // namespace sixty::functions
