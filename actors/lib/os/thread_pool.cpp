#include "actors/lib/os/thread_pool.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

namespace sixty::os {

namespace {

/// Batch threads do not push each other off a core when they wake. If they are nice, and also ask for long
/// slices of time, any other thread can: a lookup then waits for none of them. Linux heeds the slice
/// since 6.12.
void give_way() {
  constexpr int niceness = 10;
  // The first version of the kernel's sched_attr, which the C library does not declare.
  const struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_nanoseconds, deadline, period;
  } asked{.size = sizeof(asked),
          .policy = SCHED_BATCH,
          .nice = ::getpriority(PRIO_PROCESS, ::getpid()) + niceness,
          .slice_nanoseconds = 6'000'000};
  ::syscall(SYS_sched_setattr, 0, &asked, 0);
}

}  // namespace

/// Lasts as long as any of its lanes. It never has more threads than their widths add up to.
class lane::thread_set {
 public:
  ~thread_set() { stop(); }

  void stop() {
    std::unique_lock lock(mutex);
    is_stopping_ = true;
    for (worker* each : std::exchange(resting_, {})) each->is_called.notify_one();
    lock.unlock();
    workers_.clear();
  }

  /// Gives the lane one more thread, and returns what wakes that. The caller holds the mutex.
  std::condition_variable& call_to(lane& wanting) {
    // One that last served this lane has its caches, and its part of the heap.
    auto found = std::find_if(resting_.rbegin(), resting_.rend(), [&](const worker* each) {
      return each->last_served == &wanting && each->own_pace == wanting.pace_;
    });
    if (found == resting_.rend())
      found = std::ranges::find(resting_.rbegin(), found, wanting.pace_, &worker::own_pace);
    worker& called = found != resting_.rend() ? **found : start_worker(wanting.pace_);
    std::erase(resting_, &called);
    called.serves = &wanting;
    return called.is_called;
  }

  std::mutex mutex;

 private:
  struct worker {
    pace own_pace = pace::heavy;
    lane* serves = nullptr;
    /// Only compared, since the lane may have gone.
    const void* last_served = nullptr;
    std::condition_variable is_called;
    std::jthread thread;
  };

  worker& start_worker(pace wanted) {
    worker& added = workers_.emplace_back();
    added.own_pace = wanted;
    added.thread = std::jthread([this, &added] { work(added); });
    return added;
  }

  void work(worker& self) {
    if (self.own_pace == pace::heavy) give_way();
    std::unique_lock lock(mutex);
    while (true) {
      self.is_called.wait(lock, [&] { return is_stopping_ || self.serves != nullptr; });
      if (is_stopping_) return;
      self.last_served = self.serves;
      std::exchange(self.serves, nullptr)->serve(lock);
      resting_.push_back(&self);
    }
  }

  bool is_stopping_ = false;
  /// The one that worked most lately is last.
  std::vector<worker*> resting_;
  std::deque<worker> workers_;
};

lane::lane(std::size_t width) : threads_(std::make_shared<thread_set>()), width_(width) {}

lane::lane(thread_pool& pool, std::size_t width, pace wanted)
    : threads_(pool.threads_), width_(width), pace_(wanted) {}

void lane::submit(std::function<void()> task, urgency level) {
  std::unique_lock lock(threads_->mutex);
  if (is_closed_) return;
  waiting_.at(static_cast<std::size_t>(level)).push_back(std::move(task));
  if (servers_ == width_) return;
  std::condition_variable& is_called = threads_->call_to(*this);
  ++servers_;
  lock.unlock();
  is_called.notify_one();
}

lane::task_queue* lane::most_urgent() {
  const auto found =
      std::find_if(waiting_.rbegin(), waiting_.rend(), [](const task_queue& each) { return !each.empty(); });
  return found == waiting_.rend() ? nullptr : &*found;
}

void lane::serve(std::unique_lock<std::mutex>& lock) {
  while (task_queue* queue = most_urgent()) {
    auto task = std::move(queue->front());
    queue->pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
  if (--servers_ == 0) has_no_server_.notify_all();
}

bool lane::idle() const {
  const std::scoped_lock lock(threads_->mutex);
  return servers_ == 0;
}

void lane::wait_until_idle() const {
  std::unique_lock lock(threads_->mutex);
  has_no_server_.wait(lock, [this] { return servers_ == 0; });
}

void lane::close() {
  std::unique_lock lock(threads_->mutex);
  is_closed_ = true;
  auto dropped = std::exchange(waiting_, {});
  lock.unlock();
  // They are destroyed without the lock, since what they hold may submit a task as it goes.
  dropped = {};
  wait_until_idle();
}

void thread_pool::end_threads() { threads_->stop(); }

std::size_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return std::thread::hardware_concurrency();
  return CPU_COUNT(&allowed);
}

}  // namespace sixty::os
