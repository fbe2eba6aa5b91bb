#pragma once

#include <caf/policy/work_sharing.hpp>

namespace sixty {

/// CAF's sharing scheduler, whose idle threads sleep, with one change. A thread that mails a few actors gives
/// them their turns itself, once its own turn has ended. Waking another thread takes longer than most turns
/// do.
class turn_queue : public caf::policy::work_sharing {
 public:
  template <class Coordinator>
  void central_enqueue(Coordinator* self, caf::resumable* job) {
    auto& shared = d(self);
    std::unique_lock lock(shared.lock);
    shared.queue.push_back(job);
    const bool needs_thread = !takes_turns || shared.queue.size() > most_left_waiting;
    lock.unlock();
    if (needs_thread) shared.cv.notify_one();
  }

  template <class Worker>
  caf::resumable* dequeue(Worker* self) {
    takes_turns = true;
    return work_sharing::dequeue(self);
  }

 private:
  static constexpr std::size_t most_left_waiting = 4;
  static inline thread_local bool takes_turns = false;
};

}  // namespace sixty
