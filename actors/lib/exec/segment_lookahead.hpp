#pragma once

#include <functional>
#include <mutex>

#include "actors/lib/segment/segment_cache.hpp"
#include "messages/plan/step.hpp"

namespace sixty::exec {

/// How a step reaches its segments. Any thread may call the functions.
struct segment_access {
  /// Finds a segment on this node, checks it and opens it.
  std::function<std::shared_ptr<parquet::cached_segment>(const scanned_segment&)> open;
  /// Runs a task that waits for the store. Null if the segments are on this node.
  std::function<void(std::function<void()>)> submit_fetch;
  /// The most bytes of segments that a scan may be ahead by.
  std::uint64_t window = 0;
};

/// Fetches what a scan will need of its next segments, while it reads the present ones. Any thread may call
/// it.
class segment_lookahead {
 public:
  /// It starts at once. `order` has the places of the input's segments, as they will be read.
  segment_lookahead(const step_input& input, std::vector<scalar> conditions, std::vector<std::size_t> order,
                    segment_access access);

  void note_opened(std::size_t segment);

 private:
  struct needs;
  /// Under the lock.
  void fill_window();

  const step_input& input_;
  std::shared_ptr<const needs> needs_;
  std::vector<std::size_t> order_;
  std::mutex mutex_;
  std::size_t started_ = 0;
  std::size_t opened_ = 0;
  std::uint64_t bytes_started_ = 0;
  std::uint64_t bytes_opened_ = 0;
};

}  // namespace sixty::exec
