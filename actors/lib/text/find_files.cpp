#include "actors/lib/text/find_files.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "actors/lib/os/file.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {

std::vector<std::string> find_files(const std::string& path, folder_search how) {
  const std::size_t wildcard = fs::exists(path) ? std::string::npos : path.find_first_of("*?[");
  if (path == "-" || (wildcard == std::string::npos && !fs::is_directory(path))) return {path};
  const std::string folder =
      wildcard == std::string::npos ? path : path.substr(0, path.rfind('/', wildcard) + 1);
  const std::string pattern = wildcard == std::string::npos ? "*" : path.substr(folder.size());
  // For a search of the top level, a wildcard stops at a slash, as a shell's does.
  const bool is_deep = how == folder_search::recursive || wildcard == std::string::npos;
  const fs::path root = folder.empty() ? "." : folder;
  std::vector<std::string> found;
  for (auto entry = fs::is_directory(root) ? fs::recursive_directory_iterator(root)
                                           : fs::recursive_directory_iterator();
       entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    const bool is_hidden = name.starts_with('.') || name.starts_with('_') || name.ends_with(rejects_suffix);
    if (is_hidden || (!is_deep && entry.depth() >= std::ranges::count(pattern, '/'))) {
      entry.disable_recursion_pending();
    }
    const fs::path within = entry->path().lexically_relative(root);
    if (!is_hidden && entry->is_regular_file() &&
        ::fnmatch(pattern.c_str(), within.c_str(), is_deep ? 0 : FNM_PATHNAME) == 0) {
      found.push_back(fs::path(folder) / within);
    }
  }
  if (found.empty()) fail(errc::bad_file, "There are no files in {}.", printable(path));
  std::ranges::sort(found);
  return found;
}

}  // namespace sixty::text
