#include "actors/lib/segment/segment_writer.hpp"

#include <fcntl.h>
#include <xxhash.h>

#include "actors/lib/os/fault_point.hpp"
#include "actors/lib/segment/column_encoder.hpp"
#include "actors/lib/store/segment_seal.hpp"

namespace sixty::parquet {

struct segment_writer::output {
  explicit output(const fs::path& path) : target(path, O_WRONLY | O_CREAT | O_EXCL) {
    XXH3_64bits_reset(&checksum);
  }

  XXH3_state_t checksum{};
  storage::block_checksums blocks;
  os::file target;
};

segment_writer::segment_writer(fs::path path, std::uint32_t distribution,
                               std::vector<column_definition> columns, std::unique_ptr<row_sorter> sorter,
                               bool is_archive)
    : path_(std::move(path)),
      columns_(std::move(columns)),
      sorter_(std::move(sorter)),
      is_archive_(is_archive),
      written_{.file = {distribution, path_.filename()}} {
  for (const auto& column : columns_) statistics_.push_back({.column_id = column.id});
}

segment_writer::~segment_writer() {
  std::error_code ignored;  // A sweep gets what this misses.
  if (!kept_ && (output_ || written_.file.bytes > 0)) fs::remove(path_, ignored);
}

void segment_writer::append(std::span<const batch> batches, bool is_whole) {
  if (!sorter_) return write_row_group(batches);
  is_whole ? sorter_->sort(batches, [&](const batch& rows) { write_row_group({&rows, 1}); })
           : sorter_->add(batches);
}

void segment_writer::write_row_group(std::span<const batch> batches) {
  encoded_row_group group =
      encode_row_group(columns_, batches, is_archive_ ? file_purpose::archive : file_purpose::segment);
  const std::scoped_lock lock(mutex_);
  if (!output_) {
    output_ = std::make_unique<output>(path_);
    write(magic);
    os::fault_point("segment-opened");
  }
  group.layout.offset = written_.file.bytes;
  write(group.bytes.view());
  output_->target.start_writeback();
  written_.rows += group.layout.rows;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    statistics_[i].merge(group.statistics[i], columns_[i].type.held_as());
  }
  for (const batch& rows : batches) {
    if (rows.columns.size() > columns_.size()) written_.add_runs(rows.columns.back(), rows.rows);
  }
  groups_.push_back(std::move(group.layout));
}

void segment_writer::write(std::string_view bytes) {
  output_->target.write(bytes);
  XXH3_64bits_update(&output_->checksum, bytes.data(), bytes.size());
  output_->blocks.add(bytes);
  written_.file.bytes += bytes.size();
}

void segment_writer::finish(const std::function<void(const fs::path&, const segment_file&)>& put_away) {
  if (const auto sorter = std::move(sorter_)) {
    sorter->drain([&](const batch& rows) { write_row_group({&rows, 1}); });
  }
  const std::scoped_lock lock(mutex_);
  byte_buffer footer;
  put_footer(footer, segment_columns(columns_), std::exchange(groups_, {}));
  write(storage::make_seal(written_.file.name, output_->blocks, footer.view()));
  write(footer.view());
  os::fault_point("segment-written");
  written_.file.checksum = XXH3_64bits_digest(&output_->checksum);
  put_away ? put_away(path_, written_.file) : output_->target.sync();
  os::fault_point("segment-synced");
  if (!put_away) os::sync_folder(path_.parent_path());
  written_.describe(std::move(statistics_));
  output_.reset();
}

segment segment_writer::keep() {
  const std::scoped_lock lock(mutex_);
  kept_ = true;
  return written_;
}

}  // namespace sixty::parquet
