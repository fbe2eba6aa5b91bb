#pragma once

#include <deque>

#include "actors/lib/exec/key_comparison.hpp"
#include "actors/lib/exec/row_buffer.hpp"
#include "actors/lib/vectors/ordering.hpp"

namespace sixty::exec {

/// The rows of each group whose rank is higher are not wanted.
struct rank_limit {
  /// `row_number`, `rank` or `dense_rank`.
  aggregate_function counted_as = aggregate_function::row_number;
  std::uint64_t highest = 0;
};

/// Sorts rows in memory while the step may have it. When it may not, they go to disk as a sorted run, and the
/// runs are merged at the end. Rows with equal keys keep their order.
class external_sort {
 public:
  /// The first `group_keys` of the order form groups. It drops all the rows past the limit unless it spills.
  external_sort(query_context& query, std::span<const sql_type> types, std::vector<merge_key> order,
                std::size_t group_keys, std::optional<rank_limit> limit);

  /// Opens the input, and sorts all its rows in place of any that it had.
  void sort(row_source& input);
  /// Gives back its memory and its disk.
  void clear();

  /// If it has spilled, this gives the rows, and is open. If not, this is null, and the next three give them.
  row_source* merged() const { return merged_.get(); }
  const row_block& held() const { return held_; }
  vectors::row_list order() const { return order_; }
  const std::uint8_t* marks() { return ordering_.marks().data(); }
  /// Makes `into` some of the held rows, counted in their order.
  void show(std::size_t first, std::size_t count, vectors::chunk& into) const;

  const std::vector<merge_key>& keys() const { return keys_; }
  std::size_t group_keys() const { return group_keys_; }
  /// No row's texts are longer together.
  std::size_t longest_row() const { return longest_row_; }
  /// The size for blocks of which many have to be in memory at once.
  std::size_t block_size() const;

 private:
  void add(vectors::chunk& added);
  void in_slices(vectors::chunk& added, const std::function<void(vectors::chunk&)>& take);
  void hold(vectors::chunk& added);
  bool reserve();
  void sort_keys(std::size_t rows, const std::function<vectors::column(std::size_t)>& column_at);
  void sort_held();
  void drop_past_limit();
  void compact();
  void spill();
  source_ptr merge_first(std::size_t count);
  void merge_runs();

  query_context& query_;
  std::span<const sql_type> types_;
  std::vector<merge_key> keys_;
  std::size_t group_keys_;
  std::optional<rank_limit> limit_;
  reservation memory_;

  row_block held_;
  std::size_t most_held_bytes_ = 0;
  std::size_t longest_row_ = 0;
  vectors::ordering ordering_;
  vectors::row_list order_;
  bool is_in_order_ = false;

  /// With a limit and no groups: no row after this is wanted.
  key_bound bound_;
  /// The last sort found a row of the highest rank.
  bool has_reached_limit_ = false;
  std::uint64_t rows_to_compact_at_ = 0;

  std::deque<row_buffer> runs_;
  source_ptr merged_;

  vectors::chunk wanted_;
  vectors::chunk best_;
  vectors::chunk shown_;
  std::vector<std::uint32_t> best_rows_;
};

}  // namespace sixty::exec
