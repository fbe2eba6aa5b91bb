#pragma once

#include "actors/lib/segment/json_assembler.hpp"

namespace sixty::parquet {

struct file_column {
  std::string name;
  /// A nested column is text, which is JSON.
  leaf_type type;
};

/// Reads anyone's Parquet file from front to back, and trusts nothing in it. It holds one page and one
/// dictionary of each leaf, however large a row group is. Its errors leave the file's name to the caller.
class file_reader {
 public:
  /// The file has to outlast it.
  explicit file_reader(const os::file& source);
  file_reader(const file_reader&) = delete;

  const std::vector<file_column>& columns() const { return columns_; }

  /// Readies some of the next rows in every column, and says how many. 0 at the end.
  std::size_t peek();
  /// At least as many as `peek` said.
  std::span<const cell> cells(std::size_t column) const { return cells_[column]; }
  /// False only if none of those cells is NULL.
  bool may_have_nulls(std::size_t column) const {
    return nested_[column] || leaves_[nodes_[column].first_leaf]->may_have_nulls();
  }
  void pass(std::size_t rows);

  std::uint64_t rows_passed() const { return rows_passed_; }
  /// From 0 to 1.
  double share_passed() const { return rows_ > 0 ? static_cast<double>(rows_passed_) / rows_ : 1; }

 private:
  void end_group();
  void start_group(const row_group_metadata& group);
  void open_leaves(const schema_node& node, const row_group_metadata& group);

  const os::file& source_;
  footer footer_;
  std::vector<schema_node> nodes_;
  std::vector<file_column> columns_;
  double rows_ = 0;
  std::uint64_t rows_passed_ = 0;

  std::size_t next_group_ = 0;
  std::uint64_t group_rows_left_ = 0;
  std::vector<std::unique_ptr<leaf_reader>> leaves_;
  /// One for each column, which is unset unless that is nested.
  std::vector<std::optional<json_assembler>> nested_;
  std::vector<std::span<const cell>> cells_;
};

}  // namespace sixty::parquet
