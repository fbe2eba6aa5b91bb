#include "actors/lib/store/transfers.hpp"

#include <atomic>
#include <vector>

namespace sixty::storage {

os::thread_pool& transfers() {
  constexpr std::size_t most_at_once = 128;
  // Never destroyed, so that a store that has stalled does not hold up the end of the process.
  static auto* const threads = new os::thread_pool(most_at_once);
  return *threads;
}

void for_each_at_once(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t width) {
  std::atomic<std::size_t> next = 0;
  const auto serve = [&] {
    try {
      for (std::size_t taken = 0; (taken = next++) < count;) work(taken);
    } catch (...) {
      next = count;
      throw;
    }
  };
  // They have threads of their own, since `work` may wait for transfers.
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(count, width))
    helpers.push_back(std::async(std::launch::async, serve));
  serve();
  for (auto& each : helpers) each.get();
}

}  // namespace sixty::storage
