#pragma once

#include <list>
#include <map>

#include "actors/lib/os/thread_pool.hpp"
#include "actors/lib/store/checked_files.hpp"
#include "actors/lib/store/object_store.hpp"

namespace sixty::storage {

/// Where a segment is in a warehouse's store.
inline std::string key_in_store(const std::string& name) { return "segments/" + name; }

/// The segments in a warehouse's store, as one process reaches them through copies on its own disk. A copy is
/// checked before it is used, and fetched again if it is damaged or gone. Any thread may call it.
class shared_segments {
 public:
  /// It keeps the copies that an earlier run left in the folder.
  shared_segments(std::shared_ptr<object_store> store, fs::path folder, std::uint64_t most_bytes);

  /// Puts a finished file in the store, and keeps it as the copy.
  void publish(const fs::path& written, const segment_file& segment);
  os::file open(const segment_file& segment);
  /// Starts on those that have no copy, as far as there is room, and does not wait.
  void fetch_ahead(std::vector<segment_file> segments);
  /// Reads the store's own, and throws if it is missing or damaged.
  void check(const segment_file& segment) const;
  void forget(const std::vector<std::string>& names);

 private:
  struct copy {
    std::string name;
    std::uint64_t bytes = 0;
  };

  void download(const segment_file& segment, const fs::path& to) const;
  os::file fetch(const segment_file& segment);
  /// As the most recently used. It deletes the least, to keep to the bound.
  void keep(const std::string& name, std::uint64_t bytes);
  /// Under the lock.
  void drop(const std::string& name);

  std::shared_ptr<object_store> store_;
  fs::path folder_;
  std::uint64_t most_bytes_;
  checked_files checked_;
  std::mutex mutex_;
  std::list<copy> by_use_;
  std::map<std::string, std::list<copy>::iterator> copies_;
  std::uint64_t bytes_ = 0;
  std::set<std::string> fetching_;
  std::set<std::string> queued_;
  std::condition_variable fetched_;
  os::thread_pool ahead_{24};
};

}  // namespace sixty::storage
