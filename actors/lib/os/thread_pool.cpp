#include "actors/lib/os/thread_pool.hpp"

#include <sched.h>

#include <utility>

namespace sixty::os {

thread_pool::~thread_pool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
}

void thread_pool::submit(std::function<void()> task, urgency level) {
  {
    const std::scoped_lock lock(mutex_);
    (level == urgency::normal ? normal_ : urgent_).push_back(std::move(task));
    if (++unfinished_ > threads_.size() && threads_.size() < max_threads_) {
      threads_.emplace_back([this] { work(); });
    }
  }
  wake_.notify_one();
}

bool thread_pool::idle() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_ == 0;
}

void thread_pool::work() {
  // Batch threads do not push each other off a core when they wake, and give way to those that pass messages.
  const sched_param no_priority{};
  ::sched_setscheduler(0, SCHED_BATCH, &no_priority);
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !urgent_.empty() || !normal_.empty(); });
    if (stopping_) return;
    auto& queue = urgent_.empty() ? normal_ : urgent_;
    auto task = std::move(queue.front());
    queue.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    --unfinished_;
  }
}

std::size_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return std::thread::hardware_concurrency();
  return CPU_COUNT(&allowed);
}

}  // namespace sixty::os
