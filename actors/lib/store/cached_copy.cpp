#include "actors/lib/store/cached_copy.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "actors/lib/store/segment_place.hpp"
#include "actors/lib/store/segment_seal.hpp"
#include "actors/lib/store/segment_store.hpp"
#include "actors/lib/store/transfers.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

/// So many blocks that no one wants cost less than another request.
constexpr std::size_t longest_gap = 2;
constexpr std::size_t most_blocks_in_a_request = 2 * mebibyte / block_size;
constexpr std::size_t requests_at_once = 2;

}  // namespace

std::uint64_t bytes_on_disk(const fs::path& path) {
  struct stat facts{};
  return ::stat(path.c_str(), &facts) == 0 ? facts.st_blocks * S_BLKSIZE : 0;
}

cached_copy::cached_copy(os::readable_ptr original, segment_file segment, fs::path path,
                         std::function<void(std::uint64_t)> on_use)
    : original_(std::move(original)),
      segment_(std::move(segment)),
      path_(std::move(path)),
      on_use_(std::move(on_use)) {}

void cached_copy::learn_blocks() const {
  const std::scoped_lock lock(learning_);
  if (!checksums_.empty()) return;
  // A fault here means only that the copy is no use.
  attempt([&] {
    const auto copy = std::make_shared<os::file>(path_, O_RDONLY);
    if (copy->size() == segment_.bytes && !learn_from_seal(*copy)) learn_from_whole(copy);
  });
  if (checksums_.empty() && !learn_from_seal(*original_)) learn_from_whole(original_);
  was_found_.resize(checksums_.size());
}

bool cached_copy::learn_from_seal(const os::readable& source) const {
  auto found = read_seal(segment_.name, source);
  if (!found) return false;
  if (&source == original_.get()) keep(found->sealed_bytes, found->tail);
  sealed_bytes_ = found->sealed_bytes;
  checksums_ = std::move(found->checksums);
  checksums_.push_back(checksum_of(found->tail));
  return true;
}

void cached_copy::learn_from_whole(const os::readable_ptr& source) const {
  block_checksums blocks;
  read_checked(source, segment_, [&](std::string_view bytes) {
    if (source == original_) keep(blocks.bytes(), bytes);
    blocks.add(bytes);
  });
  sealed_bytes_ = segment_.bytes;
  checksums_ = blocks.all();
}

std::uint64_t cached_copy::start_of(std::size_t block) const {
  return block == checksums_.size() ? segment_.bytes : std::min(block * block_size, sealed_bytes_);
}

cached_copy::block_run cached_copy::blocks_of(byte_range range) const {
  const auto block_at = [&](std::uint64_t offset) {
    return offset < sealed_bytes_ ? offset / block_size : checksums_.size() - 1;
  };
  return {block_at(range.first), block_at(range.end - 1) + 1};
}

std::size_t cached_copy::read_at(std::uint64_t offset, char* to, std::size_t size) const {
  size = std::min(size, segment_.bytes - std::min(offset, segment_.bytes));
  if (size == 0) return 0;
  learn_blocks();
  const block_run blocks = blocks_of({offset, offset + size});
  std::memcpy(to, load(blocks).data() + (offset - start_of(blocks.first)), size);
  return size;
}

void cached_copy::fetch(const std::vector<byte_range>& ranges) const {
  learn_blocks();
  note_use();
  std::vector<block_run> runs;
  std::unique_lock lock(mutex_);
  for (const byte_range& range : ranges) {
    for (auto [block, end] = blocks_of(range); block < end; ++block) {
      if (was_found_[block]) continue;
      const bool joins = !runs.empty() && block <= runs.back().end + longest_gap &&
                         block < runs.back().first + most_blocks_in_a_request;
      (joins ? runs.back() : runs.emplace_back(block_run{block})).end = block + 1;
    }
  }
  lock.unlock();
  for_each_at_once(runs.size(), [&](std::size_t each) { load(runs[each]); }, requests_at_once);
}

byte_buffer cached_copy::load(block_run blocks) const {
  byte_buffer bytes;
  bytes.resize(start_of(blocks.end) - start_of(blocks.first));
  block_run amiss = read_copy(blocks, bytes.data(), blocks);
  std::unique_lock lock(mutex_);
  const auto overlaps = [&](block_run other) { return other.first < amiss.end && amiss.first < other.end; };
  while (amiss.first < amiss.end && std::ranges::any_of(being_fetched_, overlaps)) {
    fetched_.wait(lock, [&] { return std::ranges::none_of(being_fetched_, overlaps); });
    lock.unlock();
    amiss = read_copy(blocks, bytes.data(), amiss);
    lock.lock();
  }
  if (amiss.first < amiss.end) {
    const auto claim = being_fetched_.insert(being_fetched_.end(), amiss);
    lock.unlock();
    const auto fault = attempt([&] {
      const std::uint64_t start = start_of(amiss.first);
      char* to = bytes.data() + (start - start_of(blocks.first));
      const std::size_t size = original_->read_at(start, to, start_of(amiss.end) - start);
      if (const block_run still = amiss_among(blocks, bytes.data(), amiss); still.first < still.end)
        fail_segment(segment_, "damaged: a block's checksum is not the one it was written with");
      keep(start, {to, size});
    });
    lock.lock();
    being_fetched_.erase(claim);
    fetched_.notify_all();
    if (fault) throw failure(*fault);
  }
  for (std::size_t block = blocks.first; block < blocks.end; ++block) was_found_[block] = true;
  lock.unlock();
  note_use();
  return bytes;
}

cached_copy::block_run cached_copy::read_copy(block_run all, char* bytes, block_run wanted) const {
  char* to = bytes + (start_of(wanted.first) - start_of(all.first));
  const std::size_t size = start_of(wanted.end) - start_of(wanted.first);
  std::size_t got = 0;
  attempt([&] { got = os::file(path_, O_RDONLY).read_at(start_of(wanted.first), to, size); });
  std::fill(to + got, to + size, 0);
  return amiss_among(all, bytes, wanted);
}

cached_copy::block_run cached_copy::amiss_among(block_run all, const char* bytes, block_run wanted) const {
  const auto is_sound = [&](std::size_t block) {
    return checksums_[block] == checksum_of({bytes + (start_of(block) - start_of(all.first)),
                                             start_of(block + 1) - start_of(block)});
  };
  while (wanted.first < wanted.end && is_sound(wanted.first)) ++wanted.first;
  while (wanted.first < wanted.end && is_sound(wanted.end - 1)) --wanted.end;
  return wanted;
}

void cached_copy::keep(std::uint64_t offset, std::string_view bytes) const {
  // With a full disk, a query only fetches more often.
  attempt([&] {
    if (!fs::exists(path_.parent_path())) os::make_private_folder(path_.parent_path());
    os::file(path_, O_WRONLY | O_CREAT).write_at(offset, bytes);
  });
}

void cached_copy::note_use() const {
  std::unique_lock lock(mutex_);
  const std::uint64_t bytes = bytes_on_disk(path_);
  if (bytes < std::exchange(bytes_on_disk_, bytes)) was_found_.assign(was_found_.size(), false);
  lock.unlock();
  on_use_(bytes);
}

}  // namespace sixty::storage
