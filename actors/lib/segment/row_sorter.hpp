#pragma once

#include <functional>
#include <mutex>

#include "actors/lib/store/spill_file.hpp"
#include "messages/plan/flow.hpp"

namespace sixty::parquet {

/// Sorts more rows than memory holds. Each lot is sorted and spilled, and the lots are merged at the end.
class row_sorter {
 public:
  /// It gives batches of about `batch_size` bytes.
  row_sorter(std::vector<sql_type> types, std::vector<merge_key> order, std::size_t batch_size,
             storage::spill_space& disk);

  /// Several threads may call it at once.
  void add(std::span<const batch> lot);
  void drain(const std::function<void(const batch&)>& take);
  /// For a lot that is all there is. It spills nothing.
  void sort(std::span<const batch> lot, const std::function<void(const batch&)>& take) const;

 private:
  /// Copies of the rows in order, with the first of their columns and keys that `types` has.
  void sort_lot(std::span<const batch> lot, const std::vector<sql_type>& types, std::size_t size,
                const std::function<void(const batch&)>& take) const;
  std::vector<column_builder> comparison_keys(const batch& rows) const;

  std::vector<sql_type> types_;
  /// The positions of the columns whose comparison keys follow the rows' own columns, and the types of all.
  std::vector<std::size_t> keyed_;
  std::vector<sql_type> keyed_types_;
  std::vector<merge_key> order_;
  std::size_t batch_size_;
  std::mutex mutex_;
  storage::spill_file file_;
  std::vector<storage::spill_file::spilled_batch> pieces_;
  /// Each lot is the pieces from the end of the one before.
  std::vector<std::size_t> lot_ends_;
};

}  // namespace sixty::parquet
