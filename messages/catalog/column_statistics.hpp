#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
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

/// What is known of one column of a segment. It views the record that it was read from.
struct column_summary {
  std::int32_t column_id = 0;
  /// Among the segment's columns.
  std::uint32_t position = 0;
  std::uint64_t nulls = 0;
  std::uint64_t bytes = 0;
  bool has_bounds = false;
  std::uint8_t text_traits = 0;
  /// The low bytes of these two are a value in the column's layout.
  int128 least = 0;
  int128 greatest = 0;
  std::span<const std::uint8_t> commonest;
  std::uint64_t commonest_rows = 0;

  value least_value(layout held) const;
  value greatest_value(layout held) const;
};

/// Of a table, or of rows that are being written.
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

  /// All but the sketch.
  column_summary summary() const;
  void merge(const column_summary& other, layout held);
  void merge(const column_statistics& other, layout held);
  value commonest_value(layout held) const;
  SIXTY_FIELDS(column_id, nulls, bytes, least, greatest, sketch, commonest, commonest_rows, text_traits)
};

/// The summaries of a segment's columns, in about 12 bytes each, since a catalog holds millions. They are
/// stored in this form too, so it cannot change.
struct packed_summaries {
  std::vector<std::uint8_t> bytes;

  /// The columns are in order of id.
  static packed_summaries of(std::span<const column_statistics> columns);
  std::optional<column_summary> find(std::int32_t column_id) const;
  std::vector<column_summary> unpack() const;
  std::int32_t last_column_id() const;
  SIXTY_FIELDS(bytes)
};

}  // namespace sixty
