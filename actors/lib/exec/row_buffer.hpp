#pragma once

#include <memory>
#include <span>
#include <vector>

#include "actors/lib/exec/row_source.hpp"
#include "actors/lib/vectors/column_store.hpp"

namespace sixty::exec {

/// Copies of some rows, in memory.
struct row_block {
  explicit row_block(std::span<const sql_type> types);

  /// The chunk's first columns are the block's.
  void append(vectors::chunk& added);
  void clear();
  std::size_t memory() const;
  /// Makes `into` these rows. They are no more than `chunk_rows`.
  void show(std::size_t first, std::size_t count, vectors::chunk& into) const;
  void show(vectors::row_list picked, vectors::chunk& into) const;

  std::size_t rows = 0;
  std::vector<vectors::column_store> columns;
};

/// Rows in the order in which they came: in memory while the step may have it, and otherwise on disk.
/// One thread writes them. Once it has called `finish`, any number may read them.
class row_buffer {
 public:
  enum class keeping : bool { while_there_is_room, on_disk };

  /// The types have to outlast it. Until `finish` it holds one unfinished block, of about `block_size` bytes.
  row_buffer(query_context& query, std::span<const sql_type> types,
             keeping where = keeping::while_there_is_room, std::size_t block_size = 256 * kibibyte);
  row_buffer(row_buffer&& other) noexcept = default;
  ~row_buffer();

  void append(vectors::chunk& added);
  void finish();

  std::uint64_t rows() const { return rows_; }
  /// What its rows would take if all were in memory.
  std::uint64_t bytes() const { return bytes_; }
  std::size_t block_count() const { return blocks_.size(); }
  /// The place among all the rows of a block's first.
  std::uint64_t first_row_of(std::size_t block) const { return blocks_[block].first_row; }
  /// It reads the disk if need be.
  std::shared_ptr<const row_block> block(std::size_t index) const;

 private:
  struct finished_block {
    std::uint64_t first_row = 0;
    /// Null if it is on disk.
    std::shared_ptr<const row_block> kept;
    storage::spill_file::piece spilled;
  };

  void append_whole(vectors::chunk& added, std::size_t text_bytes);

  query_context* query_;
  std::span<const sql_type> types_;
  keeping where_;
  std::size_t block_size_;
  reservation memory_;
  std::uint64_t kept_bytes_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
  std::shared_ptr<row_block> open_;
  /// Counting a text for each row that has it, as a spill writes it.
  std::size_t open_text_bytes_ = 0;
  std::vector<finished_block> blocks_;
};

/// Gives a finished buffer's rows in order, in the same chunks each time. The buffer has to outlast it.
source_ptr read_buffer(const query_context& query, const row_buffer& rows);

}  // namespace sixty::exec
