#pragma once

#include <string>

#include "actors/lib/os/file.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/plan/flow.hpp"
#include "messages/plan/sweep.hpp"

namespace sixty::storage {

/// `state` is "missing", or "damaged" and how.
[[noreturn]] void fail_segment(const segment_file& segment, std::string_view state);
/// As a sweep has it.
std::uint64_t hash_of_name(std::string_view name);
/// Reads the whole file, and throws if it is missing or damaged.
void check_segment(const fs::path& path, const segment_file& expected);
void check_checksum(std::uint64_t found, const segment_file& expected);
/// Whether a job that has ended wrote the file, and never committed it.
bool is_left_behind(const std::string& name, const sweep& live);
/// Deletes the segments in `folder` that no longer matter.
void collect_garbage(const fs::path& folder, const sweep& live);

/// Where a node's segment files are: its distributions' own, and copies of replicated tables that other nodes
/// hold.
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

 private:
  fs::path store_;
  fs::path copies_;
};

}  // namespace sixty::storage
