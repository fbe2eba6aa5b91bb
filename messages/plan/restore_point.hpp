#pragma once

#include <cstdint>

namespace sixty {

/// A checkpoint in a store's log. The warehouse can be restored as of any time from the first one on.
struct restore_point {
  std::uint64_t record = 0;
  /// In UTC ticks.
  std::int64_t time = 0;
  /// Of the segments that no table has now, and that are kept for the times from this one on.
  std::uint64_t held_bytes = 0;
};

}  // namespace sixty
