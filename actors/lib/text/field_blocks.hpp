#pragma once

#include <optional>
#include <vector>

#include "messages/batch/batch.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/plan/text_format.hpp"

// A chunk of a Parquet file or a bulk copy is not delimited text but blocks of rows, column by column. A
// block is its count of rows, and then a field column for each of the table's columns that the file fills.
namespace sixty::text {

enum class chunk_form : std::uint8_t { records, field_blocks };

/// Holds values of the table's column, or else texts, which are converted as a text file's fields are.
struct field_column {
  bool is_spelt = false;
  column_view fields;
  /// The texts count as having no quotes.
  bool is_bare = false;

  /// Nothing for NULL.
  std::optional<std::string> spelt_at(std::size_t row, const sql_type& type) const;
};

struct field_block {
  std::uint32_t rows = 0;
  /// One for each of the table's columns.
  std::vector<field_column> columns;
};

/// The least that a row takes in a batch, however short its fields.
std::size_t least_row_size(const std::vector<column_definition>& columns);
std::size_t most_block_rows(const std::vector<column_definition>& columns);

/// Throws if a chunk that ends with that row, counted from 1, would be too large.
void check_row_size(std::size_t chunk_size, std::uint64_t row);

/// Follows a block's count of rows, which has 32 bits. The field's `nulls` has a byte for each row, or none.
void put_field_column(byte_buffer& chunk, const field_column& column);

/// Takes one off again, and checks only its shape. `held` is the layout of its values, unless they are spelt.
field_column take_field_column(std::string_view& chunk, std::size_t rows, layout held);

/// Takes the first block off a chunk. Throws unless it is sound and all its values suit their columns, since
/// it comes from a client.
field_block take_field_block(std::string_view& chunk, const text_format& format,
                             const std::vector<column_definition>& columns);

}  // namespace sixty::text
