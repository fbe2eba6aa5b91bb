#pragma once

#include "actors/lib/exec/external_sort.hpp"

namespace sixty::exec {

/// A window's input, sorted, with any row in reach by its number. It is in memory if it fits, and otherwise
/// in blocks on disk, of which the last few that were read are kept.
class sorted_rows {
 public:
  /// Up to `chunk_rows` neighbouring rows, which stay readable as long as it lasts.
  struct page {
    std::int64_t first = 0;
    std::size_t count = 0;
    /// A `row_mark` for each.
    const std::uint8_t* marks = nullptr;
    /// Null if all rows are in memory.
    std::shared_ptr<const row_block> block;
    std::size_t first_in_block = 0;

    std::int64_t end() const { return first + static_cast<std::int64_t>(count); }
  };

  /// What fetched values lie in.
  struct fetched {
    std::vector<std::uint32_t> places;
    std::optional<vectors::column_store> copies;
    vectors::column_buffer gathered;
    vectors::column_buffer flattened;
    byte_buffer nulls;
  };

  static constexpr std::int64_t no_row = -1;

  sorted_rows(query_context& query, std::span<const sql_type> types, std::vector<merge_key> order,
              std::size_t partition_keys, std::optional<rank_limit> limit);

  void load(row_source& input);
  void clear();

  query_context& query() const { return query_; }
  std::int64_t size() const { return size_; }
  /// Of a column of integers, if it is known.
  std::optional<vectors::value_range> range_of(std::size_t position) const;
  layout layout_of(std::size_t position) const { return marked_types_[position].held_as(); }

  /// Pages found so never overlap.
  page page_around(std::int64_t row);
  /// Has few enough rows that as many values from anywhere can be fetched.
  page page_from(std::int64_t row);
  void show(const page& rows, vectors::chunk& into) const;
  /// A column's values in those rows, and NULL for `no_row`.
  vectors::column fetch(std::size_t position, std::span<const std::int64_t> rows, fetched& into);
  int compare(std::size_t position, std::int64_t left, std::int64_t right);

 private:
  void store(row_source& merged);
  vectors::column copy_from_disk(std::size_t position, std::span<const std::int64_t> rows, fetched& into);

  query_context& query_;
  /// The input's, and then that of the marks.
  std::vector<sql_type> marked_types_;
  external_sort sorter_;
  std::int64_t size_ = 0;
  std::size_t rows_at_a_time_ = vectors::chunk_rows;
  std::optional<row_buffer> stored_;
  /// Each is a whole block. The last is the one that was used last.
  std::vector<page> recent_;
  reservation recent_memory_;
};

}  // namespace sixty::exec
