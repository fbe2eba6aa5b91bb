#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "messages/base/bytes.hpp"

namespace sixty::exec {

/// The memory that a node's running steps share. Any thread may use it.
class node_memory {
 public:
  /// `on_change` hears how much of it is left, so that a cache can use that.
  explicit node_memory(std::uint64_t bytes, std::function<void(std::uint64_t)> on_change = {})
      : limit_(bytes), on_change_(std::move(on_change)) {}

  std::uint64_t limit() const { return limit_; }
  void set_limit(std::uint64_t bytes);

 private:
  friend class query_memory;

  void tell_of_change() const;

  std::atomic<std::uint64_t> limit_;
  std::function<void(std::uint64_t)> on_change_;
  std::atomic<std::uint64_t> used_ = 0;
};

/// One step's part of that. It may take half of what the other steps leave, so a newcomer always finds some.
class query_memory {
 public:
  explicit query_memory(node_memory& node) : node_(node) {}

  bool take(std::uint64_t bytes, bool is_forced);
  void give_back(std::uint64_t bytes);
  /// Whether it would still be within the whole of the node's, for what cannot be spilled.
  bool could_hold_more(std::uint64_t bytes) const { return used_ + bytes <= node_.limit_; }
  std::uint64_t peak() const { return peak_; }
  /// What an operator may always have, so that it can go on when all else has been taken.
  std::uint64_t floor() const;

 private:
  node_memory& node_;
  std::atomic<std::uint64_t> used_ = 0;
  std::atomic<std::uint64_t> peak_ = 0;
};

/// The memory that one operator holds. It asks as it grows, about once for each chunk, and spills if refused.
class reservation {
 public:
  explicit reservation(query_memory& memory) : memory_(&memory) {}
  reservation(reservation&& other) noexcept
      : memory_(other.memory_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~reservation() { force(0); }

  /// Makes it `bytes` in all. It never refuses to shrink, or to grow up to the floor.
  [[nodiscard]] bool try_resize(std::uint64_t bytes) { return resize(bytes, bytes <= memory_->floor()); }
  /// Without the floor, for holders of which there are many.
  [[nodiscard]] bool try_resize_strictly(std::uint64_t bytes) { return resize(bytes, false); }
  /// For what cannot be spilled.
  void force(std::uint64_t bytes) { resize(bytes, true); }

 private:
  bool resize(std::uint64_t bytes, bool is_forced);

  query_memory* memory_;
  std::uint64_t bytes_ = 0;
};

}  // namespace sixty::exec
