#pragma once

#include <vector>

#include "actors/lib/exec/row_buffer.hpp"

namespace sixty::exec {

/// Deals rows into buffers by the hash of some columns. Equal keys go to buffers of the same number, whatever
/// their layouts and forms, and so do NULLs. One thread writes it.
class partitioned_rows {
 public:
  /// To divide a partition again, use another `seed`. The seed 0 is for exchanges.
  partitioned_rows(query_context& query, std::span<const sql_type> types, physical::positions keys,
                   std::size_t count, std::uint64_t seed, row_buffer::keeping where);

  void append(vectors::chunk& added);
  /// Gives up its buffers, each finished.
  std::vector<row_buffer> finish();

 private:
  void deal();

  physical::positions keys_;
  std::uint64_t seed_;
  std::vector<row_buffer> parts_;
  /// Rows gather here first, so that each part gets many at a time.
  row_block waiting_;
  std::vector<std::uint16_t> part_of_waiting_;
  std::size_t most_waiting_bytes_;
};

}  // namespace sixty::exec
