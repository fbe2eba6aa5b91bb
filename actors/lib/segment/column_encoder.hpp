#pragma once

#include <span>
#include <vector>

#include "actors/lib/segment/format.hpp"
#include "messages/batch/batch.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty::parquet {

struct encoded_row_group {
  byte_buffer bytes;
  row_group layout;
  std::vector<column_statistics> statistics;
};

enum class file_purpose : std::uint8_t { segment, archive, sharing, sharing_with_gzip };

/// Picks a cheap encoding for each column: a dictionary where values repeat, else packed differences for
/// integers and lengths before text. LZ4 is kept where it pays. For an archive, each column is encoded in
/// several ways and compressed hard with zstd, and the smallest is kept. A file for sharing has only what
/// every reader knows, which is dictionaries, plain values and Snappy or gzip, and its statistics are of no
/// use.
encoded_row_group encode_row_group(const std::vector<column_definition>& columns,
                                   std::span<const batch> batches,
                                   file_purpose purpose = file_purpose::segment);

}  // namespace sixty::parquet
