#pragma once

#include <atomic>
#include <cstdint>

namespace sixty::os {

/// A share of a node's memory that several threads draw on.
class memory_budget {
 public:
  explicit memory_budget(std::uint64_t bytes) : limit_(bytes) {}

  bool try_take(std::uint64_t bytes) {
    for (auto used = used_.load(); used + bytes <= limit_;) {
      if (used_.compare_exchange_weak(used, used + bytes)) return true;
    }
    return false;
  }
  void give_back(std::uint64_t bytes) { used_ -= bytes; }
  /// What has been taken stays so.
  void set_limit(std::uint64_t bytes) { limit_ = bytes; }

 private:
  std::atomic<std::uint64_t> limit_;
  std::atomic<std::uint64_t> used_ = 0;
};

}  // namespace sixty::os
