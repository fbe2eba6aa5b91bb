#pragma once

#include <deque>
#include <functional>
#include <future>

#include "actors/lib/segment/column_encoder.hpp"
#include "actors/lib/store/spill_file.hpp"

namespace sixty::parquet {

struct export_manner {
  file_purpose purpose = file_purpose::sharing;
  /// Whether row groups are encoded on other threads.
  bool has_threads = true;
  /// The positions of columns whose times are in nanoseconds even if no value needs that.
  std::vector<std::uint32_t> in_nanoseconds;
};

/// Writes rows as a Parquet file for other programs, with the standard's own types.
///
/// A column of times has microseconds unless a value needs more, since nanoseconds reach only from 1677 to
/// 2262. So if a column has seven digits, all rows wait on the `disk` until the last has been seen.
class export_writer {
 public:
  /// Throws unless each column has a name of its own.
  export_writer(std::vector<column_definition> columns, std::function<void(std::string_view)> write,
                storage::spill_space& disk, export_manner manner = {});

  /// Calls its argument with each batch.
  using batch_source = std::function<void(const std::function<void(const batch&)>&)>;
  /// Looks at all the rows that are to be added, so that none has to wait. Throws what `finish` would.
  void foresee(const batch_source& for_each_batch);
  void add(const batch& rows);
  /// Throws if a column has times that neither unit can all hold.
  void finish();
  /// Once it has finished.
  std::vector<std::uint32_t> columns_in_nanoseconds() const;

 private:
  void examine_times(const batch& rows);
  void gather(batch rows);
  void start_group();
  void write_oldest_group();

  std::vector<column_definition> columns_;
  std::vector<written_column> written_;
  std::function<void(std::string_view)> write_;
  export_manner manner_;

  bool waits_for_last_row_ = false;
  storage::spill_file spill_;
  std::vector<storage::spill_file::spilled_batch> spilled_;

  std::vector<batch> gathered_;
  std::uint64_t gathered_rows_ = 0;
  std::uint64_t gathered_bytes_ = 0;
  std::vector<row_group> groups_;
  std::uint64_t file_size_ = 0;
  std::deque<std::future<encoded_row_group>> encoding_;
};

}  // namespace sixty::parquet
