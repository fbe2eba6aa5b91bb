#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "actors/lib/os/file.hpp"
#include "actors/lib/segment/format.hpp"
#include "actors/lib/segment/row_sorter.hpp"
#include "messages/batch/batch.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty::parquet {

/// Writes one segment. Unless it is told to keep the file, it deletes it when destroyed.
class segment_writer {
 public:
  /// With a sorter, the rows wait in it until the segment is finished.
  segment_writer(fs::path path, std::uint32_t distribution, std::vector<column_definition> columns,
                 std::unique_ptr<row_sorter> sorter = nullptr, bool is_archive = false);
  ~segment_writer();

  /// Adds one row group. Several threads may do so at once. The batches of a shared segment have one more
  /// column, with each row's partition. Rows that are the whole segment need not wait in the sorter.
  void append(std::span<const batch> batches, bool is_whole = false);
  /// Writes the footer, and syncs the file and then its folder, unless it is to be made durable by
  /// `put_away`.
  void finish(const std::function<void(const fs::path&, const segment_file&)>& put_away = nullptr);
  const fs::path& path() const { return path_; }
  /// Only once finished.
  segment keep();

 private:
  struct output;
  void write_row_group(std::span<const batch> batches);
  void write(std::string_view bytes);

  fs::path path_;
  std::vector<column_definition> columns_;
  std::unique_ptr<row_sorter> sorter_;
  bool is_archive_;
  std::mutex mutex_;
  std::unique_ptr<output> output_;
  std::vector<row_group> groups_;
  std::vector<column_statistics> statistics_;
  segment written_;
  bool kept_ = false;
};

}  // namespace sixty::parquet
