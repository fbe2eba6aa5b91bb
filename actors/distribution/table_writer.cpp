#include "actors/distribution/table_writer.hpp"

namespace sixty {

std::uint64_t memory_of(const batch& rows) {
  return rows.size() + rows.columns.size() * sizeof(column_view) + 256;
}

void table_writer::add(batch rows) {
  buffered_bytes_ += memory_of(rows);
  buffer_.push_back(std::move(rows));
}

table_writer::row_group table_writer::take_row_group() {
  if (segments_.empty() || segments_.back().rows == segment::max_rows) {
    segments_.push_back({open_segment_(segments_.size())});
  }
  open_segment& open = segments_.back();
  row_group group{segments_.size() - 1, open.writer};
  const bool is_first = open.rows == 0;
  ++open.groups_pending;
  buffered_bytes_ = 0;
  for (batch& rows : std::exchange(buffer_, {})) {
    const std::uint32_t room = segment::max_rows - open.rows;
    if (room == 0) {
      add(std::move(rows));
      continue;
    }
    if (rows.rows > room) {
      add(slice(rows, room, rows.rows - room));
      rows = slice(rows, 0, room);
    }
    open.rows += rows.rows;
    group.bytes += memory_of(rows);
    group.batches.push_back(std::move(rows));
  }
  group.is_whole = is_first && (sealed_ || open.rows == segment::max_rows);
  return group;
}

segment_writer_ptr table_writer::take_segment_to_finish() {
  if (finishing_ == segments_.size()) return nullptr;
  const open_segment& next = segments_[finishing_];
  if (next.groups_pending > 0 || (next.rows < segment::max_rows && !(sealed_ && buffer_.empty()))) {
    return nullptr;
  }
  ++finishing_;
  return next.writer;
}

std::vector<segment_writer_ptr> table_writer::writers() const {
  std::vector<segment_writer_ptr> all;
  all.reserve(segments_.size());
  for (const auto& each : segments_) all.push_back(each.writer);
  return all;
}

}  // namespace sixty
