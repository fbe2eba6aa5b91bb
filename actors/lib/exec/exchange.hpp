#pragma once

#include "actors/lib/exec/worker.hpp"

// How rows pass from one stage of a step to a later one, and how workers divide partitions.
namespace sixty::exec {

/// Reads all of one worker's rows, and gives a buffer for each of the exchange's partitions.
std::vector<row_buffer> collect(query_context& query, const physical::exchange& plan,
                                std::span<const sql_type> types, row_source& rows);

/// All the rows of an exchange. Each block is a morsel.
struct exchanged_rows {
  /// `collected` has what `collect` gave each worker.
  exchanged_rows(const physical::exchange& plan, std::vector<std::vector<row_buffer>> collected);

  std::vector<std::vector<row_buffer>> buffers;
  std::vector<std::pair<const row_buffer*, std::size_t>> blocks;
  morsel_index index;
  std::uint64_t rows = 0;
};

/// `types` are those of the exchange.
source_ptr make_stored(worker& self, const physical::stored& plan, std::span<const sql_type> types,
                       const exchanged_rows& input, std::atomic<std::size_t>& next_morsel);

source_ptr make_each_partition(worker& self, const physical::each_partition& plan, source_ptr input,
                               std::atomic<std::size_t>& next_partition);

}  // namespace sixty::exec
