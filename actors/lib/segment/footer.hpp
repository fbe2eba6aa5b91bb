#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "actors/lib/segment/format.hpp"

namespace sixty::parquet {

/// What stored values stand for, by a logical type or an older converted type.
enum class annotation : std::uint8_t {
  none,
  text,
  opaque,
  map,
  list,
  decimal,
  date,
  time,
  timestamp,
  integer,
  interval,
  uuid,
  float16,
};

/// A group, or a leaf, which has a column of values.
struct schema_element {
  std::string name;
  /// Unset for a group.
  std::optional<physical_type> stored;
  /// Of `physical_type::fixed`.
  std::uint32_t length = 0;
  repetition occurs = repetition::required;
  std::uint32_t children = 0;
  std::int64_t field_id = 0;

  annotation meaning = annotation::none;
  /// A decimal's digits, or an integer's bits.
  std::uint32_t precision = 0;
  /// Digits after the point, of a decimal or of the seconds.
  std::uint32_t scale = 0;
  bool is_signed = true;
  bool is_utc = false;

  /// The bytes of a plain value, or 0 for bits and byte arrays.
  std::size_t value_size() const;
};

struct chunk_location {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// NULLs included.
  std::uint64_t value_count = 0;
  codec compression = codec::none;
};

struct chunk_metadata {
  chunk_location location;
  /// Plainly encoded, or empty. They lie in the footer's `bytes`.
  std::string_view least;
  std::string_view greatest;
  std::uint64_t uncompressed_size = 0;
  /// Of a column that sixty has exported: each instant's offset from UTC, in minutes, which Parquet has no
  /// place for. They are a column of int32 that the schema does not list.
  std::optional<chunk_location> offsets;
};

struct row_group_metadata {
  std::uint64_t rows = 0;
  /// One for each leaf.
  std::vector<chunk_metadata> chunks;
};

struct footer {
  /// A tree, in preorder. The first is its root.
  std::vector<schema_element> schema;
  std::vector<row_group_metadata> groups;
  byte_buffer bytes;
};

footer read_footer(const os::readable& source);

struct group_range {
  std::size_t first = 0;
  std::size_t end = 0;
};
/// The row groups whose middles lie in those bytes of the file. However it is cut, each is in just one piece.
group_range groups_within(const footer& read, std::uint64_t first, std::uint64_t end,
                          std::uint64_t file_size);

}  // namespace sixty::parquet
