#include "actors/lib/exec/scan_input.hpp"

#include <algorithm>

namespace sixty::exec {
namespace {

constexpr std::uint64_t segment_rows_in_a_morsel = 128 * 1024;
constexpr std::uint64_t moved_bytes_in_a_morsel = 256 * kibibyte;

}  // namespace

scan_input::scan_input(const step_input& described, std::shared_ptr<const moved_set> moved,
                       segment_access segments, std::unique_ptr<lake::file_scan> files)
    : described_(described),
      moved_(std::move(moved)),
      access_(std::move(segments)),
      files_(std::move(files)),
      segments_(described.segments.size()) {
  for (std::size_t i = 0; i < described.segments.size(); ++i) {
    const scanned_segment& segment = described.segments[i];
    for (std::uint64_t first = 0; first < segment.rows; first += segment_rows_in_a_morsel) {
      morsels_.push_back({segment.file.distribution, i, first, first + segment_rows_in_a_morsel});
    }
    rows_ += segment.rows;
  }
  for (const auto& [distribution, rows] : described.given) {
    morsels_.push_back({.distribution = distribution, .given = &rows});
    rows_ += rows.rows;
  }
  for (std::size_t i = 0; files_ && i < described.files->pieces.size(); ++i) {
    morsels_.push_back({.distribution = described.files->pieces[i].distribution, .piece = i});
    rows_ += segment_rows_in_a_morsel;  // It only says how many workers are worth starting.
  }
  if (moved_) add_moved_morsels();
  std::ranges::stable_sort(morsels_, {}, &morsel::distribution);
  // The control node's distribution, 0, is never read by partitions.
  for (const auto& each : morsels_) index_.add(std::max(each.distribution, 1U) - 1);
}

void scan_input::look_ahead(std::vector<scalar> conditions) {
  if (!access_.submit_fetch || segments_.empty()) return;
  std::vector<std::size_t> order;
  for (const morsel& each : morsels_) {
    if (each.segment && each.first_row == 0) order.push_back(*each.segment);
  }
  lookahead_.emplace(described_, std::move(conditions), std::move(order), access_);
}

void scan_input::add_moved_morsels() {
  // For each distribution, its last morsel and that one's bytes.
  std::map<distribution_id, std::pair<std::size_t, std::uint64_t>> open;
  const auto& batches = moved_->batches();
  for (std::size_t i = 0; i < batches.size(); ++i) {
    auto& [last, bytes] = open[batches[i].distribution];
    if (bytes == 0 || bytes >= moved_bytes_in_a_morsel) {
      last = morsels_.size();
      bytes = 0;
      morsels_.push_back({batches[i].distribution});
    }
    morsels_[last].moved.push_back(i);
    bytes += batches[i].bytes;
  }
  rows_ += moved_->rows();
}

parquet::cached_segment& scan_input::open_segment(std::size_t segment) {
  opened_segment& wanted = segments_[segment];
  const std::scoped_lock lock(wanted.mutex);
  if (wanted.reader) return *wanted.reader;
  if (lookahead_) lookahead_->note_opened(segment);
  wanted.reader = access_.open(described_.segments[segment]);
  return *wanted.reader;
}

batch scan_input::read_batches(const morsel& wanted) const {
  if (wanted.given != nullptr)
    return wanted.given->columns.empty() ? *wanted.given : concatenate({wanted.given, 1});
  std::vector<batch> parts;
  parts.reserve(wanted.moved.size());
  for (const std::size_t index : wanted.moved) parts.push_back(moved_->read(index));
  return concatenate(parts);
}

}  // namespace sixty::exec
