#pragma once

#include <malloc.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace sixty {

/// Hands freed memory back to the kernel now and then. Each of malloc's arenas would otherwise stay at its
/// own peak, and their sum creeps up for as long as the process runs.
class heap_trimmer {
  /// Seldom enough that touching those pages again costs little.
  static constexpr std::chrono::seconds period{30};

  std::jthread thread_{[](const std::stop_token& stopping) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stopping, period, [&] { return stopping.stop_requested(); })) {
      ::malloc_trim(0);
    }
  }};
};

}  // namespace sixty
