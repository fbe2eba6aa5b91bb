#pragma once

#include "actors/lib/segment/value_decoder.hpp"

namespace sixty::parquet {

/// A value's plain bytes, as value_decoder gives them. NULL is the view that points nowhere.
using cell = std::string_view;
inline bool is_null(cell given) { return given.data() == nullptr; }

/// Reads one leaf of one row group, a piece at a time. An entry is a value or a NULL, with its levels.
class leaf_reader {
 public:
  leaf_reader(const os::readable& source, const schema_element& leaf, const chunk_location& location,
              level_limits levels, std::size_t read_ahead);

  bool has_next() const { return next_ < levels_held_ || page_left_ > 0 || pages_.has_next(); }
  /// One or more of the next entries. They are valid until all have been passed and it is asked again.
  std::span<const cell> peek() {
    if (next_ == cells_held_) refill();
    return {&cells_[next_], cells_held_ - next_};
  }
  /// False only if all that `peek` gave are values.
  bool may_have_nulls() const { return may_have_nulls_; }
  void pass(std::size_t count) { next_ += count; }

  // Of the next entry.
  std::uint32_t definition() {
    peek();
    return definitions_[next_];
  }
  std::uint32_t repetition() {
    peek();
    return repetitions_[next_];
  }

 private:
  void refill();
  void read_levels();

  page_reader pages_;
  level_limits limits_;
  hybrid_decoder definition_runs_;
  hybrid_decoder repetition_runs_;
  value_decoder values_;
  /// The page's entries whose levels have not been read.
  std::size_t page_left_ = 0;

  std::array<std::uint8_t, piece_size> definitions_{};
  std::array<std::uint8_t, piece_size> repetitions_{};
  std::array<cell, piece_size> cells_;
  std::size_t levels_held_ = 0;
  std::size_t cells_held_ = 0;
  std::size_t next_ = 0;
  bool may_have_nulls_ = false;
};

}  // namespace sixty::parquet
