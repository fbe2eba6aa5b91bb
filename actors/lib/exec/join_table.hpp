#pragma once

#include "actors/lib/exec/key_filter.hpp"
#include "actors/lib/exec/key_table.hpp"
#include "actors/lib/exec/row_buffer.hpp"

namespace sixty::exec {

/// The rows of a join's build, or of a part of it, in memory and listed by key. Once it is finished, any
/// number of threads may read it.
///
/// The lists lie end to end in the order of their keys' ids, and a `place` counts along them. A join with no
/// keys has one list.
class join_table {
 public:
  join_table(query_context& query, const physical::join& plan, std::span<const sql_type> types);

  /// Gives back its reservation, but keeps small buffers for the next partition.
  void clear();
  /// Takes `first`, if given, and then the source's chunks. Once its memory has been refused, it gives the
  /// next chunk instead of taking it. Null if it took them all.
  vectors::chunk* fill(row_source& source, vectors::chunk* first = nullptr);
  /// Without `is_shared` it is probed only briefly, so a sparse array would not pay.
  void finish(bool is_shared = false);
  void set_filters(key_filters& filters) const;

  std::span<const sql_type> types() const { return types_; }
  const row_block& block() const { return held_->block; }
  std::size_t rows() const { return block().rows; }
  /// It is another each time that the table is finished.
  std::uint64_t version() const { return version_; }

  void find(std::span<const vectors::column> keys, std::size_t rows, std::uint32_t* ids,
            key_table::workspace& space) const;
  /// If so, a key's id is its place and its row, and there are no `starts`.
  bool is_unique() const { return held_->starts.empty(); }
  /// The first place of each list, and then the end of the last.
  std::span<const std::uint32_t> starts() const { return held_->starts; }
  /// The row at each place. It is empty if places and rows are the same.
  std::span<const std::uint32_t> listed_rows() const { return held_->listed_rows; }

  /// Adds those rows of a column to a chunk. They have to last as long as it does.
  void show(std::size_t position, const std::uint32_t* picked, vectors::chunk& into) const;
  vectors::column constant_at(std::size_t position, std::size_t row) const;

 private:
  struct contents {
    row_block block;
    key_table keys;
    std::vector<std::uint32_t> ids;
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> listed_rows;
  };

  void start_afresh();
  void add(vectors::chunk& added);
  std::size_t expected_memory() const;
  void number_keys();
  void list_rows();

  query_context& query_;
  const physical::join& plan_;
  std::span<const sql_type> types_;
  /// The join asks only whether a key is there, so one row is kept for each.
  bool drops_repeats_;
  reservation memory_;
  std::optional<contents> held_;
  std::uint64_t version_ = 0;
  std::vector<vectors::column> views_;
  /// Flat texts are shown as entries of these, so that later work is done once for each row of the build.
  std::vector<vectors::dictionary> dictionaries_;
  std::vector<vectors::column> key_columns_;
  vectors::chunk fresh_;
};

}  // namespace sixty::exec
