#pragma once

#include <functional>
#include <future>

#include "actors/lib/os/thread_pool.hpp"

namespace sixty::storage {

/// The process's threads for waiting on object stores. A task in it never waits for another.
os::thread_pool& transfers();

/// Runs `work` among the transfers. It has to own all that it uses, since the future does not wait for it.
template <class Work>
auto in_transfer(Work work) {
  const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
  transfers().submit([task] { (*task)(); });
  return task->get_future();
}

/// Calls `work` with each number below `count`, several at once. After an error it starts no more, waits for
/// those that have begun, and throws.
void for_each_at_once(std::size_t count, const std::function<void(std::size_t)>& work,
                      std::size_t width = 16);

}  // namespace sixty::storage
