#pragma once

#include <httplib.h>

#include <future>
#include <list>

namespace sixty {

/// Gives each request a thread, so that runs, loads and downloads cannot keep Stop from being heard. Only the
/// listener's thread uses it.
class request_threads : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> work) override {
    while (running_.remove_if(has_ended) == 0 && running_.size() == most)
      running_.front().wait_for(std::chrono::milliseconds(10));
    running_.push_back(std::async(std::launch::async, std::move(work)));
  }
  void shutdown() override { running_.clear(); }

 private:
  static constexpr std::size_t most = 512;

  static bool has_ended(const std::future<void>& work) {
    return work.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  std::list<std::future<void>> running_;
};

}  // namespace sixty
