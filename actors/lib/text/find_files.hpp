#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/lib/store/object_store.hpp"

// The files that a location stands for, in order of their names: itself, those that its wildcards match, or
// those in a folder. Names that start with . or _, and files of rejected rows, are passed over unless they
// are given whole.
namespace sixty::text {

enum class folder_search : bool { top_level, recursive };

/// On this machine.
std::vector<std::string> find_files(const std::string& path, folder_search how);

struct found_files {
  std::vector<file_piece> files;
  /// The names of those that the logs of Delta tables rule out.
  std::vector<std::string> outdated;
  /// The location is there, even if it has no files.
  bool exists = false;

  /// Throws if there are none.
  std::vector<file_piece> for_load(const std::string& location) &&;
};

/// In Azure Blob or S3.
found_files find_objects(const store_path& location, folder_search how,
                         const storage::cancellation& cancelled);

[[noreturn]] void fail_no_files(const std::string& location);

inline constexpr std::string_view rejects_suffix = ".rejects.csv";

}  // namespace sixty::text
