#pragma once

#include <optional>

#include "actors/lib/exec/row_source.hpp"
#include "messages/batch/batch.hpp"

namespace sixty::exec {

/// Copies a source's rows into batches, in their types' own layouts, for sending.
class batch_maker {
 public:
  /// It opens the source.
  batch_maker(row_source& source, std::span<const sql_type> types);

  /// About `size` bytes of rows, or nothing if there are no more.
  std::optional<batch> next(std::size_t size);
  bool at_end() const { return at_end_; }

 private:
  /// Some of the rows that are left of the source's last chunk.
  vectors::chunk& take_rows(std::size_t most_bytes);
  void append(const vectors::column& flat, std::size_t rows, column_builder& to);

  row_source& source_;
  std::span<const sql_type> types_;
  vectors::chunk* rows_ = nullptr;
  std::size_t next_row_ = 0;
  bool at_end_ = false;
  vectors::chunk part_;
  byte_buffer converted_;
};

}  // namespace sixty::exec
