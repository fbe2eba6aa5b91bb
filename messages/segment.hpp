#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/batch.hpp"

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

struct column_statistics {
  std::int32_t column_id = 0;
  std::uint64_t nulls = 0;
  /// The bytes of all its values, as a batch holds them.
  std::uint64_t bytes = 0;
  /// The least and greatest value in the column's layout. Empty if all are NULL, and for the layout `bytes`.
  std::vector<std::uint8_t> least;
  std::vector<std::uint8_t> greatest;
  distinct_sketch sketch;

  void merge(const column_statistics& other, layout held);
  SIXTY_FIELDS(column_id, nulls, bytes, least, greatest, sketch)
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

struct segment {
  static constexpr std::uint32_t max_rows = 1'048'576;

  segment_file file;
  std::uint64_t rows = 0;
  std::vector<column_statistics> columns;
  /// The rows of a small write, which are kept in the catalog itself. There is then no file.
  std::optional<batch> delta;
  SIXTY_FIELDS(file, rows, columns, delta)
};

}  // namespace sixty
