#pragma once

#include <list>
#include <map>

#include "actors/lib/store/cached_copy.hpp"
#include "actors/lib/store/object_store.hpp"

namespace sixty::storage {

/// The segments in a warehouse's store, as one process reaches them through copies on its own disk. Any
/// thread may call it, and it has to outlast the reading of what it gives.
class shared_segments {
 public:
  /// It keeps the copies that an earlier run left in the folder.
  shared_segments(std::shared_ptr<object_store> store, fs::path folder, std::uint64_t most_bytes);

  /// Puts a finished file in the store, and keeps it as the copy.
  void publish(const fs::path& written, const segment_file& segment);
  /// Puts them in the store as one object, and gives them their names in that.
  void publish_pack(const std::vector<std::pair<segment_file*, std::string_view>>& segments);
  /// It does not wait.
  std::shared_ptr<const cached_copy> open(const segment_file& segment);
  /// Reads the store's own, and throws if it is missing or damaged.
  void check(const segment_file& segment) const;
  void forget(const std::vector<std::string>& names);
  std::uint64_t capacity() const { return most_bytes_; }

 private:
  struct copy {
    std::string file_name;
    std::uint64_t bytes = 0;
    /// Null until it is opened.
    std::shared_ptr<const cached_copy> reader;
  };
  using copy_index = std::map<std::string, std::list<copy>::iterator>;

  void keep_copy(const segment_file& segment, const std::function<void(const fs::path&)>& make);
  /// It deletes the least recently used, to keep to the bound.
  void note_size(const std::string& file_name, std::uint64_t bytes);
  // Under the lock.
  copy& use(const std::string& file_name);
  copy_index::iterator drop(copy_index::iterator which);

  std::shared_ptr<object_store> store_;
  fs::path folder_;
  std::uint64_t most_bytes_;
  std::mutex mutex_;
  std::list<copy> by_use_;
  copy_index copies_;
  std::uint64_t bytes_ = 0;
};

}  // namespace sixty::storage
