#pragma once

#include <functional>
#include <mutex>

#include "actors/lib/exec/moved_rows.hpp"
#include "actors/lib/exec/segment_lookahead.hpp"
#include "actors/lib/exec/worker.hpp"
#include "actors/lib/lake/file_scan.hpp"
#include "messages/plan/step.hpp"

namespace sixty::exec {

/// One of a step's inputs, cut into morsels. A distribution is a partition. Any thread may read it.
class scan_input {
 public:
  /// Some of a segment's row groups, some batches, or a piece of a file.
  struct morsel {
    distribution_id distribution = 0;
    std::optional<std::size_t> segment;
    /// The row groups that start within these rows of the segment.
    std::uint64_t first_row = 0;
    std::uint64_t end_row = 0;
    const batch* given = nullptr;
    std::vector<std::size_t> moved;
    std::optional<std::size_t> piece;
  };

  /// `described` has to outlast it. `moved` is null unless its rows came by a move, and `files` unless they
  /// are an external table's.
  scan_input(const step_input& described, std::shared_ptr<const moved_set> moved, segment_access segments,
             std::unique_ptr<lake::file_scan> files = nullptr);

  /// If its segments are in a store, starts to fetch what a scan with these conditions needs of them.
  void look_ahead(std::vector<scalar> conditions);

  const step_input& described() const { return described_; }
  std::uint64_t rows() const { return rows_; }
  const morsel_index& index() const { return index_; }
  const morsel& at(std::size_t number) const { return morsels_[number]; }

  lake::file_scan& files() const { return *files_; }
  parquet::cached_segment& open_segment(std::size_t segment);
  /// The rows of a morsel that is no segment's, in arrays that are aligned and have slack.
  batch read_batches(const morsel& wanted) const;

 private:
  struct opened_segment {
    std::mutex mutex;
    std::shared_ptr<parquet::cached_segment> reader;
  };

  void add_moved_morsels();

  const step_input& described_;
  std::shared_ptr<const moved_set> moved_;
  segment_access access_;
  std::optional<segment_lookahead> lookahead_;
  std::unique_ptr<lake::file_scan> files_;
  std::vector<opened_segment> segments_;
  std::vector<morsel> morsels_;
  morsel_index index_;
  std::uint64_t rows_ = 0;
};

}  // namespace sixty::exec
