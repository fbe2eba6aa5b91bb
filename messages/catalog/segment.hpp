#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/batch/batch.hpp"

namespace sixty {

/// A HyperLogLog of a column's values, within about 7%. Those of segments merge into a table's.
struct distinct_sketch {
  static constexpr std::size_t register_count = 256;
  std::vector<std::uint8_t> registers = std::vector<std::uint8_t>(register_count);

  void add(std::uint64_t hash) {
    // The low bits choose the register, because the high ones choose the distribution.
    auto& longest = registers[hash % register_count];
    longest = std::max(longest,
                       static_cast<std::uint8_t>(std::countr_zero(hash / register_count | 1ULL << 55) + 1));
  }
  void merge(const distinct_sketch& other);
  double estimate() const;
  SIXTY_FIELDS(registers)
};

/// What a column's texts may have. The fewer they do, the less work comparing them takes.
namespace text_trait {
inline constexpr std::uint8_t lower_case = 1;
inline constexpr std::uint8_t upper_case = 2;
inline constexpr std::uint8_t beyond_ascii = 4;
inline constexpr std::uint8_t trailing_blank = 8;
inline constexpr std::uint8_t any = 15;
/// Not of the texts, but of a segment: had it been partitioned on the column, it was by today's order of
/// text.
inline constexpr std::uint8_t in_sql_server_order = 16;
}  // namespace text_trait

struct column_statistics {
  std::int32_t column_id = 0;
  std::uint64_t nulls = 0;
  /// The bytes of all its values, as a batch holds them.
  std::uint64_t bytes = 0;
  /// The least and greatest value in the column's layout. Empty if all are NULL, and for the layout `bytes`.
  std::vector<std::uint8_t> least;
  std::vector<std::uint8_t> greatest;
  distinct_sketch sketch;

  /// A value that a sample found in many rows, in the column's layout, and about how many have it. 0 if there
  /// is none.
  std::vector<std::uint8_t> commonest;
  std::uint64_t commonest_rows = 0;
  std::uint8_t text_traits = 0;

  void merge(const column_statistics& other, layout held);
  value commonest_value(layout held) const;
  SIXTY_FIELDS(column_id, nulls, bytes, least, greatest, sketch, commonest, commonest_rows, text_traits)
};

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
  std::vector<std::uint32_t> positions() const;
  SIXTY_FIELDS(bits, count)
};

struct segment {
  static constexpr std::uint32_t max_rows = 1'048'576;

  segment_file file;
  std::uint64_t rows = 0;
  std::vector<column_statistics> columns;
  /// The rows of a small write, which are kept in the catalog itself. There is then no file.
  std::optional<batch> delta;
  std::uint32_t partition = 1;
  /// Null if none of its rows has been deleted.
  std::shared_ptr<const row_marks> deleted;

  std::uint64_t live_rows() const { return rows - (deleted ? deleted->count : 0); }
  /// Null if the column was added to the table after the segment was written.
  const column_statistics* statistics_of(std::int32_t column_id) const;
  SIXTY_FIELDS(file, rows, columns, delta, partition)
  SIXTY_BUS_FIELDS(deleted)
};

/// Names one of a table's rows within a statement: its segment's place among the table's, and its own in
/// that.
using row_id = std::int64_t;
inline constexpr int row_id_shift = 32;
/// The column that a step's input has them in.
inline constexpr std::int32_t row_id_column = 0;

}  // namespace sixty
