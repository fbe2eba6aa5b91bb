#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace sixty::os {

/// A lane starts its most urgent task first, and tasks of one urgency in the order in which they came.
enum class urgency : std::uint8_t { normal, frees_memory };

/// The system lets a prompt lane's thread take a core from a heavy lane's as soon as it wakes. Whatever a
/// heavy lane's thread starts is as slow to get a core, so a task that starts a process needs a prompt lane.
enum class pace : std::uint8_t { heavy, prompt };

class thread_pool;

/// A queue of tasks, of which at most `width` run at once on a pool's threads. No lane waits for another, so
/// a lane whose tasks wait for the disk takes none of the cores' places. One of width 1 is serial.
///
/// A task may wait for the disk, but never for credit, for data or for another task.
class lane {
 public:
  lane(thread_pool& pool, std::size_t width, pace wanted = pace::heavy);
  lane(const lane&) = delete;
  /// Closes it, so a lane has to be declared after whatever its tasks use.
  ~lane() { close(); }

  void submit(std::function<void()> task, urgency level = urgency::normal);
  std::size_t size() const { return width_; }
  bool idle() const;
  void wait_until_idle() const;
  /// Waits for the tasks that are running. Those that have not begun are dropped, and so are later ones.
  void close();

 private:
  friend class thread_pool;
  class thread_set;
  using task_queue = std::deque<std::function<void()>>;

  /// With threads of its own.
  explicit lane(std::size_t width);
  /// Runs tasks until none is left. The lock is released around each.
  void serve(std::unique_lock<std::mutex>& lock);
  /// Null if no task waits.
  task_queue* most_urgent();

  /// Its mutex guards all that changes below.
  std::shared_ptr<thread_set> threads_;
  std::size_t width_;
  pace pace_ = pace::heavy;
  std::array<task_queue, 2> waiting_;
  /// The threads that serve it, or have been called to.
  std::size_t servers_ = 0;
  bool is_closed_ = false;
  mutable std::condition_variable has_no_server_;
};

/// A process's threads for heavy work, which start when they are first needed. The pool is itself the lane
/// for computing, as wide as the cores, and every other lane borrows its threads.
class thread_pool : public lane {
 public:
  explicit thread_pool(std::size_t cores) : lane(cores) {}

  /// For a process that needs them gone before the pool is. Every lane has to have been closed.
  void end_threads();
};

/// The cores that this process may run on.
std::size_t core_count();

}  // namespace sixty::os
