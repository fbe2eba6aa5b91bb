#pragma once

#include <functional>
#include <map>

#include "actors/lib/store/object_store.hpp"

namespace sixty::text {

/// Throws for a file or folder that may not be read.
using path_check = std::function<void(const fs::path&)>;

/// The folders around the files that are being loaded, as far as the formats of tables need them.
class file_tree {
 public:
  virtual ~file_tree() = default;

  virtual bool has_folder(const fs::path& path) = 0;
  /// False only if it is known to be missing.
  virtual bool may_have_file(const fs::path& path) = 0;
  /// Without those in its subfolders. None if it is missing.
  virtual std::vector<fs::path> files_in(const fs::path& folder) = 0;
  virtual os::readable_ptr open(const fs::path& path) = 0;
  /// The one name that all the ways to a file's folder have.
  virtual fs::path folder_of(const fs::path& file) = 0;
  virtual std::string name_of(const fs::path& path) = 0;
};

std::unique_ptr<file_tree> local_tree(path_check check);
/// A path in it is a slash and a key. `listed` is all the objects whose keys start with `start`.
std::unique_ptr<file_tree> store_tree(std::shared_ptr<storage::object_store> store, const std::string& start,
                                      const std::vector<stored_object>& listed);

}  // namespace sixty::text
