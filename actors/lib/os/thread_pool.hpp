#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sixty::os {

enum class urgency : bool { normal, frees_memory };

/// Runs actors' heavy work. A task may wait for the disk, but never for credit, for data or for another task.
/// Threads start when first needed. Tasks that have not begun when the pool is destroyed are dropped.
class thread_pool {
 public:
  explicit thread_pool(std::size_t max_threads) : max_threads_(max_threads) {}
  ~thread_pool();

  void submit(std::function<void()> task, urgency level = urgency::normal);
  std::size_t size() const { return max_threads_; }
  bool idle() const;

 private:
  void work();

  std::size_t max_threads_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> urgent_;
  std::deque<std::function<void()>> normal_;
  std::size_t unfinished_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

/// The cores that this process may run on.
std::size_t core_count();

}  // namespace sixty::os
