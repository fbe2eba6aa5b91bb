#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "actors/lib/segment/segment_writer.hpp"

namespace sixty {

using segment_writer_ptr = std::shared_ptr<parquet::segment_writer>;

/// With its bookkeeping, which outweighs the rows of a tiny batch.
std::uint64_t memory_of(const batch& rows);

/// Cuts one flow's rows into row groups and full segments. It only plans: its owner does the writing, on a
/// pool.
class table_writer {
 public:
  struct row_group {
    std::size_t segment = 0;
    segment_writer_ptr writer;
    std::vector<batch> batches;
    std::uint64_t bytes = 0;
    /// Its segment has no other rows, and will get none.
    bool is_whole = false;
  };

  /// `open_segment` makes the writer for the segment with that ordinal.
  explicit table_writer(std::function<segment_writer_ptr(std::uint32_t)> open_segment)
      : open_segment_(std::move(open_segment)) {}

  void add(batch rows);
  std::uint64_t buffered_bytes() const { return buffered_bytes_; }
  /// The buffered rows, up to the end of the open segment.
  row_group take_row_group();
  /// No more rows will be added.
  void seal() { sealed_ = true; }

  const std::vector<batch>& buffered() const { return buffer_; }

  void row_group_written(std::size_t segment) { --segments_.at(segment).groups_pending; }
  /// A segment whose last row group has been written. Each is given once.
  segment_writer_ptr take_segment_to_finish();
  void segment_finished() { ++finished_; }
  bool is_done() const { return sealed_ && buffer_.empty() && finished_ == segments_.size(); }
  std::vector<segment_writer_ptr> writers() const;

 private:
  struct open_segment {
    segment_writer_ptr writer;
    std::uint32_t rows = 0;
    std::size_t groups_pending = 0;
  };

  std::function<segment_writer_ptr(std::uint32_t)> open_segment_;
  std::vector<batch> buffer_;
  std::uint64_t buffered_bytes_ = 0;
  std::vector<open_segment> segments_;
  std::size_t finishing_ = 0;
  std::size_t finished_ = 0;
  bool sealed_ = false;
};

}  // namespace sixty
