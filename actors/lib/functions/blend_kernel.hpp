#pragma once

#include "actors/lib/functions/mask_kernels.hpp"

namespace sixty::functions {

/// A flat column whose rows are set from several others, in any order. Its integers widen as they need to.
class blended_column {
 public:
  /// A row that is never set holds zero or an empty text. `held` is the layout of the column's type.
  void start(layout held, std::size_t rows);
  /// Sets the rows of a mask from the same rows of `from`, whose texts have to outlast the result.
  void take(const column& from, const mask_byte* mask);
  /// Sets row `rows[i]` from row `i` of `from`. Texts are copied, so it may throw `chunk_too_large`.
  void put(const column& from, vectors::row_list rows);
  /// Frees the texts that no row has any more, if they are most of its memory.
  void drop_old_texts();
  /// Frees them all, so it has to be started again.
  void drop_texts() { texts_ = {}; }
  std::size_t text_memory() const { return texts_.memory(); }

  const column& view() const { return view_; }

 private:
  /// Flat or constant, and in the layout that this has from now on.
  column admit(const column& from, std::size_t count);
  void set_rows(const column& admitted, vectors::row_list rows, const std::uint32_t* sources);
  mask_byte* nulls() { return reinterpret_cast<mask_byte*>(own_.nulls.data()); }

  std::size_t rows_ = 0;
  column view_;
  bool has_values_ = false;
  vectors::column_buffer own_;
  vectors::column_buffer flat_;
  byte_buffer converted_;
  vectors::text_arena texts_;
  std::size_t text_bytes_ = 0;
};

}  // namespace sixty::functions
