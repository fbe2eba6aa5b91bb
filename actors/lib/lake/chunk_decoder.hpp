#pragma once

#include "actors/lib/segment/column_decoder.hpp"
#include "actors/lib/segment/schema_tree.hpp"
#include "messages/batch/batch.hpp"
#include "messages/plan/text_format.hpp"

namespace sixty::lake {

/// One column of one row group of anyone's file, and the table's column that it is for.
struct chunk_reading {
  const os::readable& source;
  const parquet::schema_node& node;
  const parquet::row_group_metadata& group;
  const column_definition& column;
  const text_format& format;
};

/// Decodes it straight into a scan's column, where numbers stay narrow and texts stay coded. It gives false,
/// and has allocated nothing, unless it is sure of what the loader's converter would make of every value.
bool decode_chunk(const chunk_reading& chunk, const parquet::column_allocator& allocate,
                  parquet::decoded_column& out);

/// Makes the same of a batch's one column.
void keep_column(const batch& rows, const parquet::column_allocator& allocate, parquet::decoded_column& out);

/// By the footer, as the table's column holds them. Nothing unless those are integers.
std::optional<vectors::value_range> range_of_chunk(const parquet::schema_node& node,
                                                   const parquet::row_group_metadata& group,
                                                   const sql_type& type);

/// Throws if a column has grown far past what its footer said.
void check_column_size(std::uint64_t bytes);

}  // namespace sixty::lake
