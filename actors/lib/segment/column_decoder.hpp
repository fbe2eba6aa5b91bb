#pragma once

#include <functional>

#include "actors/lib/segment/footer.hpp"
#include "actors/lib/vectors/column.hpp"

namespace sixty::parquet {

/// What a segment's footer says of one column of one row group.
struct segment_chunk {
  chunk_location location;
  physical_type stored = physical_type::int32;
  std::optional<vectors::value_range> range;
};

segment_chunk describe_chunk(const schema_element& leaf, const chunk_metadata& chunk);

struct decoded_column {
  vectors::column view;
  /// What `view` points to, if it is coded.
  vectors::dictionary entries;
};

inline constexpr std::size_t column_alignment = 64;

/// Gives that many bytes, aligned to `column_alignment`.
using column_allocator = std::function<char*(std::size_t)>;

/// Decodes what column_encoder wrote. It calls `allocate` once, for all the column's arrays.
void decode_column(const os::readable& source, const segment_chunk& chunk, const column_allocator& allocate,
                   decoded_column& out);

}  // namespace sixty::parquet
