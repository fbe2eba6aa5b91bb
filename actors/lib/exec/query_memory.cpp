#include "actors/lib/exec/query_memory.hpp"

#include <algorithm>

namespace sixty::exec {

std::uint64_t query_memory::floor() const {
  return std::clamp(node_.limit_ / 128, 16 * kibibyte, 16 * mebibyte);
}

bool query_memory::take(std::uint64_t bytes, bool is_forced) {
  const std::uint64_t own = used_ + bytes;
  if (!is_forced && node_.used_ + bytes + own > node_.limit_) return false;
  used_ += bytes;
  node_.used_ += bytes;
  if (own > peak_) peak_ = own;
  node_.tell_of_change();
  return true;
}

void query_memory::give_back(std::uint64_t bytes) {
  used_ -= bytes;
  node_.used_ -= bytes;
  node_.tell_of_change();
}

void node_memory::set_limit(std::uint64_t bytes) {
  limit_ = bytes;
  tell_of_change();
}

void node_memory::tell_of_change() const {
  const std::uint64_t limit = limit_;
  if (on_change_) on_change_(limit - std::min(used_.load(), limit));
}

bool reservation::resize(std::uint64_t bytes, bool is_forced) {
  // In steps, so that most calls touch nothing that other threads do.
  constexpr std::uint64_t step = 16 * kibibyte;
  bytes = (bytes + step - 1) / step * step;
  if (bytes > bytes_ && !memory_->take(bytes - bytes_, is_forced)) return false;
  if (bytes < bytes_) memory_->give_back(bytes_ - bytes);
  bytes_ = bytes;
  return true;
}

}  // namespace sixty::exec
