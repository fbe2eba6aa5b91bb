#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>

#include "actors/lib/store/segment_store.hpp"

namespace sixty::storage {

/// The segment files that an engine knows to be sound. That engine's workers may all use it at once.
class checked_files {
 public:
  /// Spares a file that this node has just written its check.
  void trust(const fs::path& path);
  bool trusts(const fs::path& path) const;
  /// Throws unless the file's checksum is `expected`'s, since a flipped bit would change answers silently. It
  /// reads a file again only once that has been touched.
  void verify(const fs::path& path, const segment_file& expected);
  /// Checks a copy from another node, and gives it its name.
  void adopt(const fs::path& draft, const fs::path& path, const segment_file& expected);
  /// Forgets the files that a sweep deletes.
  void forget(const sweep& live);

 private:
  /// Under the lock.
  bool is_trusted_as(const std::string& name, std::int64_t changed) const;

  mutable std::mutex mutex_;
  /// By name, each with when it was last changed.
  std::unordered_map<std::string, std::int64_t> trusted_;
  /// Threads that want one of these wait for the thread that is reading it.
  std::set<std::string> being_checked_;
  std::condition_variable checked_;
};

}  // namespace sixty::storage
