#pragma once

#include "actors/lib/segment/export_writer.hpp"
#include "actors/lib/store/object_store.hpp"
#include "messages/plan/external_files.hpp"

namespace sixty::lake {

/// As far as the store lets it. It never throws.
void abandon(const file_export& of, const std::vector<finished_upload>& uploads);

/// Writes one worker's rows of an export, to files that no one can see until they are published.
class export_files {
 public:
  /// `wanted` has to outlast it. `writer` tells its files' names from all the others'.
  export_files(const file_export& wanted, std::string writer, storage::spill_space& disk,
               const storage::cancellation& cancelled);
  export_files(const export_files&) = delete;
  ~export_files() { abandon(wanted_, done_.written); }

  /// Even a batch with no rows begins a file.
  void add(const batch& rows);
  file_reports finish();

 private:
  void begin_file();
  void flush_text();
  void end_file();

  const file_export& wanted_;
  std::string writer_;
  storage::spill_space& disk_;
  std::shared_ptr<storage::object_store> store_;
  file_reports done_;

  std::unique_ptr<storage::object_writer> file_;
  std::uint64_t bytes_in_file_ = 0;
  std::optional<parquet::export_writer> parquet_;
  byte_buffer text_;
};

}  // namespace sixty::lake
