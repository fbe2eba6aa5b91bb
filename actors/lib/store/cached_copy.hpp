#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "actors/lib/store/read_ahead.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty::storage {

/// A segment in a store, read through a sparse file that has the blocks fetched so far. Every read checks its
/// blocks, and a hole fails that check as damage does. So the file may be deleted or spoilt at any time, and
/// nothing has to record what it holds. Any thread may call it.
class cached_copy : public os::readable {
 public:
  /// `on_use` hears how much of the disk the file takes.
  cached_copy(os::readable_ptr original, segment_file segment, fs::path path,
              std::function<void(std::uint64_t)> on_use);

  std::uint64_t size() const override { return segment_.bytes; }
  std::size_t read_at(std::uint64_t offset, char* to, std::size_t size) const override;
  /// Brings what it lacks of them to the disk, in few requests. They are in order.
  void fetch(const std::vector<byte_range>& ranges) const;

 private:
  struct block_run {
    std::size_t first = 0;
    std::size_t end = 0;
  };

  void learn_blocks() const;
  bool learn_from_seal(const os::readable& source) const;
  void learn_from_whole(const os::readable_ptr& source) const;
  std::uint64_t start_of(std::size_t block) const;
  block_run blocks_of(byte_range range) const;
  byte_buffer load(block_run blocks) const;
  /// These have the bytes of `all` at `bytes`, and give those of `wanted` that are still amiss.
  block_run read_copy(block_run all, char* bytes, block_run wanted) const;
  block_run amiss_among(block_run all, const char* bytes, block_run wanted) const;
  void keep(std::uint64_t offset, std::string_view bytes) const;
  void note_use() const;

  os::readable_ptr original_;
  segment_file segment_;
  fs::path path_;
  std::function<void(std::uint64_t)> on_use_;

  mutable std::mutex learning_;
  /// Empty until they are learnt, and unchanged from then on. After the sealed bytes, the rest is one block.
  mutable std::vector<std::uint64_t> checksums_;
  mutable std::uint64_t sealed_bytes_ = 0;

  mutable std::mutex mutex_;
  /// Only a hint of what need not be fetched.
  mutable std::vector<bool> was_found_;
  mutable std::uint64_t bytes_on_disk_ = 0;
  mutable std::list<block_run> being_fetched_;
  mutable std::condition_variable fetched_;
};

/// Holes do not count. 0 if it is not there.
std::uint64_t bytes_on_disk(const fs::path& path);

}  // namespace sixty::storage
