#pragma once

#include "actors/lib/segment/export_writer.hpp"
#include "messages/protocol/client.hpp"

namespace sixty {

/// Writes one result as a Parquet file.
class parquet_result {
 public:
  /// Throws unless each column has a name of its own.
  parquet_result(const std::vector<result_column>& columns, std::function<void(std::string_view)> write);

  void foresee(const parquet::export_writer::batch_source& all) { writer_.foresee(all); }
  void add(const result_rows& rows) { writer_.add(rows.rows); }
  void finish() { writer_.finish(); }

 private:
  storage::spill_space disk_{fs::temp_directory_path(), UINT64_MAX};
  parquet::export_writer writer_;
};

}  // namespace sixty
