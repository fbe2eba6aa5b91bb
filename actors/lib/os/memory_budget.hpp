#pragma once

#include <atomic>
#include <cstdint>

namespace sixty::os {

/// A share of a node's memory that several threads draw on.
class memory_budget {
 public:
  explicit memory_budget(std::uint64_t bytes) : left_(bytes) {}

  bool try_take(std::uint64_t bytes) {
    auto left = left_.load();
    while (left >= bytes && !left_.compare_exchange_weak(left, left - bytes)) {
    }
    return left >= bytes;
  }
  void give_back(std::uint64_t bytes) { left_ += bytes; }

 private:
  std::atomic<std::uint64_t> left_;
};

}  // namespace sixty::os
