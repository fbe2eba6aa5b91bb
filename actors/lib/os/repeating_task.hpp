#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

namespace sixty::os {

/// Calls `work` on a thread of its own, again and again with a pause between, until it is destroyed.
class repeating_task {
 public:
  repeating_task(std::chrono::milliseconds pause, std::function<void()> work)
      : thread_([pause, work = std::move(work)](const std::stop_token& stop) {
          std::mutex unshared;
          std::unique_lock lock(unshared);
          while (!stop.stop_requested()) {
            work();
            std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
          }
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace sixty::os
