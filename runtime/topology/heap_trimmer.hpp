#pragma once

#include <malloc.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace sixty {

/// Chunks and batches are megabytes each. Handing them back to the kernel at once would cost a page fault for
/// every 4 KiB.
inline void keep_freed_memory() {
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

/// Hands freed memory back to the kernel now and then. Each of malloc's arenas would otherwise stay at its
/// own peak, and their sum creeps up for as long as the process runs.
class heap_trimmer {
  /// Seldom enough that touching those pages again costs little.
  static constexpr std::chrono::seconds period{30};
  static constexpr std::chrono::milliseconds shrinking_time{500};

  std::jthread thread_{[](const std::stop_token& stopping) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    const auto rest = [&](std::chrono::milliseconds time) {
      return !stopped.wait_for(lock, stopping, time, [&] { return stopping.stop_requested(); });
    };
    while (rest(period)) {
      // malloc_trim leaves the end of a thread's arena, which shrinks only when that thread frees something.
      ::mallopt(M_TRIM_THRESHOLD, 0);
      rest(shrinking_time);
      keep_freed_memory();
      ::malloc_trim(0);
    }
  }};
};

}  // namespace sixty
