#pragma once

#include <map>
#include <vector>

#include "messages/catalog/segment.hpp"

namespace sixty {

/// Batches that are to be divided. The last column of each has its rows' partitions.
struct undivided_rows {
  std::vector<batch> batches;
  std::uint64_t bytes = 0;
  /// By partition.
  std::vector<bool> is_large;

  /// The rows of each large partition without that column, and under `no_partition` the others with it.
  std::map<std::uint32_t, std::vector<batch>> divide() const;
};

/// Holds one flow's rows of a partitioned table until it is known which partitions are large enough for files
/// of their own. A partition's first rows may have gone to a shared file by then.
class partition_divider {
 public:
  explicit partition_divider(std::uint32_t partitions) : rows_(partitions + 1), is_large_(partitions + 1) {}

  /// Counts the rows. If all are of one large partition it gives that, and drops their last column. Otherwise
  /// it takes them, and gives `no_partition`.
  std::uint32_t add(batch& rows);
  /// For rows that have been counted.
  void hold(batch rows);
  std::uint64_t buffered_bytes() const { return held_.bytes; }
  /// If it `is_full`, a partition that has most of the rows counts as large, since they are then wide.
  undivided_rows take(bool is_full);

 private:
  std::vector<std::uint64_t> rows_;
  std::vector<bool> is_large_;
  undivided_rows held_;
};

}  // namespace sixty
