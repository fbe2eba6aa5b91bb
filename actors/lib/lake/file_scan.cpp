#include "actors/lib/lake/file_scan.hpp"

#include "actors/lib/lake/format_options.hpp"
#include "actors/lib/lake/scan_setting.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::lake {
namespace {

load_options options_for(const external_format& format) {
  load_options options{.takes_folder_values = true};
  apply_format(format, options);
  return options;
}

std::size_t position_of(std::int32_t id, const scanned_files& files) {
  return std::ranges::find(files.columns, id, &column_definition::id) - files.columns.begin();
}

}  // namespace

void scan_setting::check_pruning(const text_format& format) const {
  for (const std::int32_t id : files.pruned_by) {
    const std::size_t position = position_of(id, files);
    if (format.sources[position].field == column_source::absent) continue;
    fail(errc::pruned_amiss,
         "It has the column {} itself, so the names of the folders do not say which files to read.",
         quoted_excerpt(files.columns[position].name));
  }
}

file_scan::file_scan(const scanned_files& files, const std::vector<column_definition>& wanted,
                     std::vector<scalar> conditions, const file_surroundings& node)
    : memory_(std::min(node.memory, 256 * mebibyte)) {
  const text::load_files reading{{},
                                 options_for(files.format),
                                 node.progress,
                                 std::clamp(memory_ / (8 + node.threads), mebibyte, 32 * mebibyte)};
  std::vector<std::size_t> positions;
  positions.reserve(wanted.size());
  for (const auto& each : wanted) positions.push_back(position_of(each.id, files));
  setting_.reset(new scan_setting{files,
                                  std::move(positions),
                                  std::move(conditions),
                                  reading,
                                  *node.cache,
                                  node.memory / node.threads,
                                  {files, reading, node.node}});
  // The statement can start again only while the step has given no rows.
  if (files.pruned_by.empty() || files.pieces.empty()) return;
  std::promise<std::unique_ptr<piece_rows>> first;
  first.set_value(open(0));
  ahead_[0] = first.get_future();
}

file_scan::~file_scan() = default;

std::unique_ptr<piece_rows> file_scan::open_now(std::size_t piece) {
  return (setting_->files.format.is_parquet ? open_parquet_piece : open_text_piece)(*setting_, piece);
}

std::unique_ptr<piece_rows> file_scan::open(std::size_t piece) {
  constexpr std::size_t most_ahead = 32;
  const auto& pieces = setting_->files.pieces;
  const auto bytes_of = [&](std::size_t number) {
    return std::min(pieces[number].piece.end - pieces[number].piece.first, setting_->reading.window);
  };
  std::unique_lock lock(mutex_);
  auto begun = ahead_.extract(piece);
  std::uint64_t bytes = 0;
  for (const auto& [number, each] : ahead_) bytes += bytes_of(number);
  next_ahead_ = std::max(next_ahead_, piece + 1);
  while (next_ahead_ < pieces.size() && pieces[next_ahead_].piece.store->kind != store_kind::folder &&
         ahead_.size() < most_ahead && bytes < memory_ / 2) {
    bytes += bytes_of(next_ahead_);
    ahead_[next_ahead_] = std::async(std::launch::async, &file_scan::open_now, this, next_ahead_);
    ++next_ahead_;
  }
  lock.unlock();
  return begun ? begun.mapped().get() : open_now(piece);
}

scan_report file_scan::finish() { return setting_->rejects.finish(); }

}  // namespace sixty::lake
