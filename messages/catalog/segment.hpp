#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/batch/batch.hpp"
#include "messages/catalog/column_statistics.hpp"

namespace sixty {

/// An immutable Parquet file, `store/<distribution>/<name>`.
struct segment_file {
  std::uint32_t distribution = 0;
  std::string name;
  std::uint64_t bytes = 0;
  /// XXH3 of the whole file.
  std::uint64_t checksum = 0;
  SIXTY_FIELDS(distribution, name, bytes, checksum)
};

/// A set of a segment's rows, as a bit for each.
struct row_marks {
  std::vector<std::uint8_t> bits;
  std::uint64_t count = 0;

  bool has(std::uint64_t row) const { return row / 8 < bits.size() && (bits[row / 8] >> row % 8 & 1) != 0; }
  /// False if it had the row.
  bool add(std::uint64_t row);
  // These three are of the rows from `first` up to `end`.
  void add_all(std::uint64_t first, std::uint64_t end);
  /// Has just those of them that `other` has.
  void copy_from(const row_marks& other, std::uint64_t first, std::uint64_t end);
  std::uint64_t count_in(std::uint64_t first, std::uint64_t end) const;
  std::vector<std::uint32_t> positions() const;
  SIXTY_FIELDS(bits, count)
};

/// Stands for a partition's number where the rows are not of one of the table's partitions.
inline constexpr std::uint32_t no_partition = 0;

/// Neighbouring rows of a shared segment that are in one partition.
struct partition_run {
  std::uint32_t partition = no_partition;
  std::uint32_t rows = 0;
  SIXTY_FIELDS(partition, rows)
};

/// Some of a segment's rows that are in one partition.
struct partition_share {
  std::uint32_t partition = 1;
  std::uint64_t rows = 0;
  std::uint64_t live_rows = 0;
  /// In proportion to the rows.
  std::uint64_t bytes = 0;
};

/// Small partitions share segments, in which each has a run of rows. A run that leaves its table is *left
/// out*: it has `no_partition`, and its rows are marked as deleted. So several tables may name one file.
///
/// 1. A table names a file at most once.
/// 2. A file's runs never change their sizes, and each is left out of all tables but one at most.
struct segment {
  static constexpr std::uint32_t max_rows = 1'048'576;
  /// With fewer rows than this in a distribution, a partition's own file would cost more than its rows do.
  static constexpr std::uint32_t least_unshared_rows = 16'384;

  segment_file file;
  std::uint64_t rows = 0;
  packed_summaries columns;
  /// The rows of a small write, which are kept in the catalog itself. There is then no file.
  std::shared_ptr<const batch> delta;
  /// `no_partition` if it is shared.
  std::uint32_t partition = 1;
  /// All its rows in order, if it is shared. There may be just one, in a segment that is worth merging.
  std::vector<partition_run> runs;
  /// One for each column, until it joins a table. Only the table's are kept, which they are merged into.
  std::vector<distinct_sketch> sketches;
  /// Null if none of its rows has been deleted.
  std::shared_ptr<const row_marks> deleted;

  /// Sets `columns` and `sketches`.
  void describe(std::vector<column_statistics> measured);
  /// Makes it shared, and adds runs for its next rows. `partitions` has each one's number, in 32 bits.
  void add_runs(const column_view& partitions, std::size_t count);

  bool is_shared() const { return !runs.empty(); }
  std::uint64_t live_rows() const { return rows - (deleted ? deleted->count : 0); }
  /// Those that are not left out, and their part of the file.
  std::uint64_t own_rows() const;
  std::uint64_t own_bytes() const;
  /// Whether it has rows, live or not, of a partition from `first` to `last`.
  bool has_partition(std::uint32_t first, std::uint32_t last) const;
  /// One for each run that has live rows, or for the whole.
  std::vector<partition_share> shares() const;
  /// Unset if the column was added to the table after the segment was written.
  std::optional<column_summary> statistics_of(std::int32_t column_id) const {
    return columns.find(column_id);
  }
  SIXTY_FIELDS(file, rows, columns, delta, partition, runs, sketches)
  SIXTY_BUS_FIELDS(deleted)
};
using segment_ptr = std::shared_ptr<const segment>;

/// Names one of a table's rows within a statement: its segment's place among the table's, and its own in
/// that.
using row_id = std::int64_t;
inline constexpr int row_id_shift = 32;
/// The column that a step's input has them in.
inline constexpr std::int32_t row_id_column = 0;

}  // namespace sixty
