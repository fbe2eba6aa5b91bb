#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/bytes.hpp"
#include "messages/catalog/schema.hpp"

// Parquet's metadata. The numbers are those of its Thrift definition.
namespace sixty::parquet {

inline constexpr std::string_view magic = "PAR1";
/// In a column chunk's metadata: where the chunk is, and then where its offsets from UTC are, their size and
/// their codec.
inline constexpr std::string_view offsets_key = "sixty.utc_offsets";

enum class physical_type : std::uint8_t { boolean, int32, int64, int96, float32, float64, byte_array, fixed };

enum class converted_type : std::uint8_t {
  utf8,
  map,
  map_key_value,
  list,
  enumeration,
  decimal,
  date,
  time_millis,
  time_micros,
  timestamp_millis,
  timestamp_micros,
  uint8,
  uint16,
  uint32,
  uint64,
  int8,
  int16,
  int32,
  int64,
  json,
  bson,
  interval,
};

enum class repetition : std::uint8_t { required, optional, repeated };

enum class encoding : std::uint8_t {
  plain = 0,
  plain_dictionary = 2,
  rle = 3,
  bit_packed = 4,
  delta_binary_packed = 5,
  delta_length_byte_array = 6,
  delta_byte_array = 7,
  rle_dictionary = 8,
  byte_stream_split = 9,
};

enum class codec : std::uint8_t { none, snappy, gzip, lzo, brotli, lz4_hadoop, zstd, lz4_raw };

enum class page_type : std::uint8_t { data, index, dictionary, data_v2 };

struct page_header {
  bool is_dictionary = false;
  encoding values = encoding::plain;
  std::size_t value_count = 0;
  std::size_t uncompressed_size = 0;
  std::size_t stored_size = 0;
};

/// One column of one row group: a data page, after a dictionary page if it has one.
struct column_chunk {
  encoding values = encoding::plain;
  codec compression = codec::none;
  /// From the start of the row group.
  std::uint64_t offset = 0;
  std::uint64_t data_page_offset = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t uncompressed_size = 0;
  std::uint64_t nulls = 0;
  /// Plainly encoded, or empty.
  std::string least;
  std::string greatest;
};

struct row_group {
  std::uint64_t offset = 0;
  std::uint64_t rows = 0;
  std::vector<column_chunk> columns;
  /// By the position of a column of instants.
  std::map<std::size_t, column_chunk> utc_offsets;
};

/// Says that a column's integers count parts of a second, from midnight or from 1970.
struct clock_meaning {
  bool is_time_of_day = false;
  bool is_utc = false;
  /// Otherwise they are microseconds.
  bool has_nanoseconds = false;
};

/// What a footer says of a column.
struct written_column {
  std::string name;
  sql_type type;
  std::optional<std::int32_t> id;
  std::optional<clock_meaning> clock;
};

/// They are named by their ids, which renaming does not change.
std::vector<written_column> segment_columns(const std::vector<column_definition>& columns);

void put_page_header(byte_buffer& out, const page_header& page);
/// All that follows the last row group.
void put_footer(byte_buffer& out, const std::vector<written_column>& columns,
                const std::vector<row_group>& groups);

}  // namespace sixty::parquet
