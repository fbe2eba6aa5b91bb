#pragma once

#include <vector>

#include "actors/lib/vectors/buffers.hpp"

namespace sixty::vectors {

/// Up to `chunk_rows` rows on their way from one operator to the next.
///
/// Dropping or repeating rows copies no column. A column's values are fetched when it is first read, so only
/// for the rows that have survived until then. All that a chunk was made from has to last as long as it is
/// read.
class chunk {
 public:
  std::size_t rows() const { return rows_; }
  std::size_t width() const { return slots_.size(); }

  /// Flat, constant or coded. It is valid until the chunk is reset.
  column operator[](std::size_t position) {
    slot& wanted = slots_[position];
    if (wanted.picked != nullptr || wanted.source.packed_text != nullptr) fetch(position);
    return wanted.source;
  }
  /// The same values, never constant or coded.
  column flat(std::size_t position);
  /// What can be known without fetching: its form, its range and whether it may have NULLs, but not its
  /// values.
  const column& outline(std::size_t position) const { return slots_[position].source; }

  /// Starts again with no columns. With `picked`, these are those rows of the chunks that `add_from` is
  /// given.
  void reset(std::size_t rows, const std::uint32_t* picked = nullptr);
  /// Row `i` of the chunk is row `picked[i]` of `source`, or just row `i`.
  void add(const column& source, const std::uint32_t* picked = nullptr) {
    slots_.push_back({source, source.is_constant ? nullptr : picked});
  }
  void add_from(const chunk& source, std::size_t position);
  /// Becomes those rows of all the columns of another chunk.
  void select(const chunk& source, row_list rows);

 private:
  struct slot {
    column source;
    const std::uint32_t* picked = nullptr;
  };

  void fetch(std::size_t position);
  column_buffer& next_buffer();

  std::size_t rows_ = 0;
  const std::uint32_t* picked_ = nullptr;
  std::vector<slot> slots_;
  /// Lists of rows that sources had, each with what `picked_` leaves of it.
  std::vector<std::pair<const std::uint32_t*, const std::uint32_t*>> narrowed_;
  std::vector<column_buffer> buffers_;
  std::size_t buffers_used_ = 0;
};

}  // namespace sixty::vectors
