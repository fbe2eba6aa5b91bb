#pragma once

#include "actors/lib/exec/accumulator.hpp"

namespace sixty::exec {

/// Adds columns of integers to 64-bit totals by group. Where the groups are few, it does four columns with
/// one vector addition for each row, so the accumulators hand their columns in and it runs after them all.
class integer_sums {
 public:
  /// `numbers` is flat, with no NULLs, or else a constant, which counts the rows. It has to last until `run`.
  /// Without `rows.sums`, it is added at once.
  static void add(std::int64_t* totals, const vectors::column& numbers, const grouping& rows);
  void run(const grouping& rows);
  void clear() { waiting_.clear(); }

 private:
  struct sum {
    std::int64_t* totals = nullptr;
    vectors::column numbers;
  };

  static void run_together(std::span<const sum> sums, const grouping& rows);

  std::vector<sum> waiting_;
};

}  // namespace sixty::exec
