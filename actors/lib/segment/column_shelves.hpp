#pragma once

#include <memory>
#include <vector>

#include "actors/lib/segment/slab.hpp"
#include "actors/lib/vectors/column.hpp"

namespace sixty::parquet {

struct shelf;

/// The place of one column of one row group, whether or not it is in memory.
struct column_slot {
  std::shared_ptr<const vectors::column> column;
  /// When it was last read, by the shelves' clock, or 0.
  std::uint64_t last_read = 0;
  /// Set from when it gets room until it is dropped.
  shelf* home = nullptr;
  std::size_t bytes = 0;
  bool is_being_decoded = false;
};

/// A slab, and the columns that lie in it.
struct shelf {
  std::shared_ptr<slab> memory;
  std::vector<column_slot*> slots;
  std::size_t bytes_kept = 0;
};

/// Decides which columns stay in memory. They are dropped a slab at a time, so that the memory really goes
/// back. Its owner locks it.
///
/// Once it is full, a column gets in only at the cost of columns that have lain unread since its own last
/// reading. So a table that is too large keeps the part that got in, and one scan displaces nothing.
class column_shelves {
 public:
  /// Whoever uses the bytes holds `memory`.
  struct room {
    std::shared_ptr<slab> memory;
    char* bytes = nullptr;
  };

  std::uint64_t bytes_held() const { return bytes_held_; }
  void set_limit(std::uint64_t most_bytes);

  void note_reading(column_slot& slot) const { slot.last_read = clock_; }
  /// Nothing if the column is not worth keeping. It counts as a reading.
  room admit(column_slot& slot, std::size_t size);
  void drop(column_slot& slot);
  /// The slabs that it has let go. Unmapping takes time, so the owner does it after unlocking.
  std::vector<std::shared_ptr<slab>> take_dropped() { return std::exchange(dropped_, {}); }

 private:
  shelf* find_room(std::size_t size, std::uint64_t last_read);
  void drop(const shelf& victim);

  std::uint64_t most_bytes_ = 0;
  std::uint64_t bytes_held_ = 0;
  /// Counts the columns that have been decoded.
  std::uint64_t clock_ = 1;
  std::vector<std::unique_ptr<shelf>> shelves_;
  shelf* filling_ = nullptr;
  std::size_t next_victim_ = 0;
  std::vector<std::shared_ptr<slab>> dropped_;
};

}  // namespace sixty::parquet
