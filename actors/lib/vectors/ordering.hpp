#pragma once

#include <functional>
#include <vector>

#include "actors/lib/vectors/buffers.hpp"

namespace sixty::vectors {

/// How a sorted row differs from the one before. The first keys may be said to form groups.
enum row_mark : std::uint8_t { same_keys, new_keys, new_group };

/// Finds the order of rows that are in memory. Rows with equal keys keep their order.
///
/// Keys are packed into words, each in as few bits as its range allows, and the words are sorted. Whatever
/// did not fit is looked at later, and only for the rows that are still tied.
class ordering {
 public:
  struct key {
    /// Flat, constant or coded.
    column values;
    bool descending = false;
  };

  /// The most memory that it takes.
  static constexpr std::size_t bytes_for_each_row = 32;

  /// It calls `check` now and then, which may throw to stop it.
  explicit ordering(std::function<void()> check = [] {}) : check_(std::move(check)) {}

  void sort(std::span<const key> keys, std::size_t count, std::size_t group_keys = 0);

  /// Gives back its memory.
  void release() { *this = ordering(std::move(check_)); }

  /// The rows in order. The caller may change both arrays.
  std::span<std::uint32_t> rows() { return {reinterpret_cast<std::uint32_t*>(rows_.data()), count_}; }
  /// A `row_mark` for each of those.
  std::span<std::uint8_t> marks() { return {reinterpret_cast<std::uint8_t*>(marks_.data()), count_}; }

 private:
  struct field;
  struct ranked_entries;
  struct tie {
    std::uint32_t begin = 0;
    std::uint32_t count = 0;
    /// Its texts are known to agree on this many bytes.
    std::uint32_t agreed = 0;
  };

  column rank_entries(const column& coded, ranked_entries& into) const;
  static void add_fields(column numbers, std::size_t count, field common, std::vector<field>& fields);
  /// Returns whether there are any.
  bool find_ties();
  /// Uses up the fields.
  void sort_by_fields(std::vector<field>& fields);
  /// Makes a word for each tied row from the fields' next bits. Returns how many are not of the group's keys.
  int pack_words(std::span<field>& fields, int room);
  void pack(const field& source, int bits, std::uint64_t* words, std::size_t first, std::size_t count);
  void sort_by_text(const key& texts, row_mark mark);
  void sort_tie_by_text(const key& texts, row_mark mark, tie tied);

  std::function<void()> check_;
  std::size_t count_ = 0;
  /// No row has been moved, and all are tied.
  bool is_untouched_ = true;
  byte_buffer rows_;
  byte_buffer marks_;
  std::vector<tie> ties_;
  byte_buffer tied_rows_;
  byte_buffer words_;
  byte_buffer spare_;
  column_buffer gathered_;
  column_buffer flattened_;
};

}  // namespace sixty::vectors
