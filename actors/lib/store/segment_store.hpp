#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/plan/flow.hpp"
#include "messages/plan/sweep.hpp"

namespace sixty::storage {

/// `state` is "missing", or "damaged" and how.
[[noreturn]] void fail_segment(const segment_file& segment, std::string_view state);
/// Reads the whole file, and throws if it is missing or damaged.
void check_segment(const fs::path& path, const segment_file& expected);

/// A node's segment files: its distributions' own, and copies of replicated tables that other nodes hold.
/// Any thread may use it.
class segment_store {
 public:
  segment_store(fs::path store, fs::path copies) : store_(std::move(store)), copies_(std::move(copies)) {}

  /// Unique, because jobs are, and it tells a sweep which job wrote the file.
  static std::string name_for(const flow_id& flow, distribution_id distribution, std::uint32_t ordinal);

  const fs::path& root() const { return store_; }
  const fs::path& copies() const { return copies_; }
  fs::path folder_of(distribution_id distribution) const { return store_ / std::to_string(distribution); }

  fs::path path_of(const segment_file& segment) const {
    return folder_of(segment.distribution) / fs::path(segment.name).filename();
  }

  /// Spares a file that this node has just written its check.
  void trust(const fs::path& path);
  bool trusts(const fs::path& path) const;
  /// Throws unless the file's checksum is `expected`'s, since a flipped bit would change answers silently. It
  /// reads a file again only once that has been touched.
  void verify(const fs::path& path, const segment_file& expected);
  /// Checks a copy from another node, and gives it its name.
  void adopt(const fs::path& draft, const fs::path& path, const segment_file& expected);
  /// Deletes the segments in `folder` that no longer matter.
  void collect_garbage(const fs::path& folder, const sweep& live);

 private:
  /// Under the lock.
  bool is_trusted_as(const fs::path& path, std::int64_t changed) const;

  fs::path store_;
  fs::path copies_;
  mutable std::mutex mutex_;
  /// Each with when it was last changed.
  std::unordered_map<std::string, std::int64_t> trusted_;
  /// Threads that want one of these wait for the thread that is reading it.
  std::set<std::string> being_checked_;
  std::condition_variable checked_;
};

}  // namespace sixty::storage
