#pragma once

#include "actors/lib/segment/json_assembler.hpp"
#include "actors/lib/store/read_ahead.hpp"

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
  explicit file_reader(const os::readable& source);
  file_reader(os::readable_ptr source, std::shared_ptr<const footer> read, group_range groups);
  file_reader(const file_reader&) = delete;

  const std::vector<file_column>& columns() const { return columns_; }
  /// Has it read only those columns, and fetch a remote file's up to `window` bytes ahead. For before any
  /// row.
  void read_only(std::vector<bool> wanted, std::uint64_t window);

  /// Readies some of the next rows in every column, and says how many. 0 at the end.
  std::size_t peek();
  /// At least as many as `peek` said.
  std::span<const cell> cells(std::size_t column) const { return cells_[column]; }
  /// Empty, unless the column's instants have offsets from UTC. Then each is the minutes of one, as an int32.
  std::span<const cell> utc_offsets(std::size_t column) const {
    return offsets_[column] ? offsets_[column]->peek() : std::span<const cell>();
  }
  /// False only if none of those cells is NULL.
  bool may_have_nulls(std::size_t column) const {
    return nested_[column] || leaves_[nodes_[column].first_leaf]->may_have_nulls();
  }
  void pass(std::size_t rows);

  /// With those of the row groups before its own.
  std::uint64_t rows_passed() const { return rows_passed_; }
  /// From 0 to 1.
  double share_passed() const {
    return rows_ > 0 ? static_cast<double>(rows_passed_ - rows_before_) / rows_ : 1;
  }

 private:
  void end_group();
  void start_group(const row_group_metadata& group);
  void open_leaves(const schema_node& node, const row_group_metadata& group);

  os::readable_ptr source_;
  std::shared_ptr<const footer> footer_;
  std::vector<schema_node> nodes_;
  std::vector<file_column> columns_;
  std::vector<bool> is_wanted_;
  double rows_ = 0;
  std::uint64_t rows_before_ = 0;
  std::uint64_t rows_passed_ = 0;

  /// Those that it has yet to start.
  group_range groups_;
  std::uint64_t group_rows_left_ = 0;
  std::vector<std::unique_ptr<leaf_reader>> leaves_;
  /// One for each column, which is unset unless that is nested.
  std::vector<std::optional<json_assembler>> nested_;
  std::vector<std::unique_ptr<leaf_reader>> offsets_;
  std::vector<std::span<const cell>> cells_;
};

/// Adds the bytes that reading a column of a row group takes.
void add_ranges(storage::read_stage& to, const schema_node& column, const row_group_metadata& group);

}  // namespace sixty::parquet
