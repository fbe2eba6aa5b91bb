#include "actors/lib/store/spill_file.hpp"

#include <fcntl.h>
#include <lz4.h>

#include "actors/lib/os/secrets.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

/// A spill is read once, so speed matters more than the last tenth of its size.
constexpr int acceleration = 8;
constexpr std::uint64_t bytes_between_looks_at_the_disk = mebibyte;

/// As `df` has it: without what the file system keeps back.
std::uint64_t usable_size(const std::filesystem::space_info& disk) {
  return disk.capacity - disk.free + disk.available;
}

}  // namespace

spill_file::~spill_file() { space_.used -= held_; }

void spill_file::check_room(std::uint64_t bytes) const {
  if (space_.limit && space_.used + bytes > *space_.limit) {
    fail(errc::spill_full,
         "The statement needs more than node.spill_limit, {} bytes, of disk for rows that do not fit in "
         "memory. "
         "Raise that or node.memory, or make the statement smaller.",
         *space_.limit);
  }
  const bool is_time_to_look =
      end_ == 0 || end_ % bytes_between_looks_at_the_disk + bytes >= bytes_between_looks_at_the_disk;
  if (space_.limit || !is_time_to_look) return;
  if (const auto disk = std::filesystem::space(space_.folder);
      disk.available < usable_size(disk) / 10 + bytes) {
    fail(errc::spill_full,
         "The statement has rows that do not fit in memory, and only the last tenth of the disk is left for "
         "them. "
         "Free some of it, raise node.memory, or set node.spill_limit.");
  }
}

spill_file::piece spill_file::write(std::string_view bytes) {
  byte_buffer compressed;
  std::string_view stored = bytes;
  if (bytes.size() <= LZ4_MAX_INPUT_SIZE) {
    // It gives up as soon as it would save nothing.
    const int size = static_cast<int>(bytes.size());
    const int written =
        LZ4_compress_fast(bytes.data(), compressed.extend(size), size, size - 1, acceleration);
    if (written > 0) stored = compressed.view().substr(0, written);
  }
  const std::scoped_lock lock(mutex_);
  check_room(stored.size());
  if (!file_) {
    file_ = std::make_unique<os::file>(space_.folder / ("rows-" + os::random_token(12)),
                                       O_RDWR | O_CREAT | O_EXCL);
    std::filesystem::remove(file_->path());
  }
  const piece placed{file_->size(), stored.size(), bytes.size()};
  file_->write(stored);
  end_ += stored.size();
  held_ += stored.size();
  space_.used += stored.size();
  return placed;
}

byte_buffer spill_file::read(const piece& wanted) const {
  const auto fail_damaged = [&] {
    fail(errc::io_failed, "A file of spilled rows in {} is damaged. Check the disk.", space_.folder.string());
  };
  byte_buffer stored;
  if (file_->read_at(wanted.offset, stored.extend(wanted.stored_size), wanted.stored_size) !=
      wanted.stored_size) {
    fail_damaged();
  }
  if (wanted.stored_size == wanted.size) return stored;
  byte_buffer whole;
  const int size = static_cast<int>(wanted.size);
  if (LZ4_decompress_safe(stored.data(), whole.extend(size), static_cast<int>(stored.size()), size) != size) {
    fail_damaged();
  }
  return whole;
}

spill_file::spilled_batch spill_file::write(const batch& rows) {
  byte_buffer bytes(rows.size());
  spilled_batch spilled{.rows = rows.rows};
  for (const auto& column : rows.columns) {
    for (const auto part : {column.nulls, column.values, column.text}) bytes.append(part);
    spilled.columns.push_back({column.held, !column.nulls.empty(), column.size()});
  }
  spilled.place = write(bytes.view());
  return spilled;
}

batch spill_file::read(const spilled_batch& wanted) const {
  auto [bytes, owner] = share(read(wanted.place));
  batch rows{wanted.rows, {}, owner};
  for (const auto& column : wanted.columns) {
    rows.columns.push_back(
        column_view::over(bytes.substr(0, column.size), column.held, column.has_nulls, rows.rows));
    bytes.remove_prefix(column.size);
  }
  return rows;
}

void spill_file::discard(const piece& unwanted) {
  // Where the file system cannot make holes, the disk comes back when the step ends.
  if (::fallocate(file_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  static_cast<off_t>(unwanted.offset), static_cast<off_t>(unwanted.stored_size)) == 0) {
    held_ -= unwanted.stored_size;
    space_.used -= unwanted.stored_size;
  }
}

}  // namespace sixty::storage
