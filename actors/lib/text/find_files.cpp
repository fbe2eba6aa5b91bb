#include "actors/lib/text/find_files.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "actors/lib/text/table_folders.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

constexpr std::size_t npos = std::string::npos;

bool is_hidden(std::string_view name) {
  return name.starts_with('.') || name.starts_with('_') || name.ends_with(rejects_suffix);
}

/// A folder, and what the paths within it have to match.
struct file_pattern {
  file_pattern(const std::string& path, std::size_t wildcard, folder_search how)
      : folder(wildcard == npos ? path : path.substr(0, path.rfind('/', wildcard) + 1)),
        rest(wildcard == npos ? "*" : trim_end(std::string_view(path).substr(folder.size()), '/')),
        is_deep(how == folder_search::recursive || wildcard == npos) {}

  bool matches(const std::string& within) const {
    if (!is_deep) return ::fnmatch(rest.c_str(), within.c_str(), FNM_PATHNAME) == 0;
    return ::fnmatch(rest.c_str(), within.c_str(), FNM_LEADING_DIR) == 0;
  }

  std::string folder;
  std::string rest;
  /// Otherwise a wildcard stops at a slash, as a shell's does.
  bool is_deep;
};

/// Hadoop's tools, and stores that have real folders, list those as empty objects.
bool is_folder(const stored_object& object, const std::vector<stored_object>& all) {
  if (object.size > 0) return false;
  const auto within = std::ranges::lower_bound(all, object.key + "/", {}, &stored_object::key);
  return !object.key.ends_with(".parquet") ||
         (within != all.end() && within->key.starts_with(object.key + "/"));
}

found_files current_among(std::vector<stored_object> wanted,
                          const std::shared_ptr<storage::object_store>& store, const std::string& start,
                          const std::vector<stored_object>& listed) {
  std::vector<std::string> paths;
  paths.reserve(wanted.size());
  for (const auto& each : wanted) paths.push_back("/" + each.key);
  if (std::ranges::any_of(paths, [](const std::string& each) { return each.ends_with(".parquet"); })) {
    paths = without_outdated_files(std::move(paths), *store_tree(store, start, listed));
  }
  found_files found{.exists = !listed.empty()};
  for (auto& each : wanted) {
    if (std::ranges::binary_search(paths, "/" + each.key)) {
      found.files.push_back({store->address(), std::move(each)});
    } else {
      found.outdated.push_back(store->name_of(each.key));
    }
  }
  return found;
}

}  // namespace

std::vector<std::string> find_files(const std::string& path, folder_search how) {
  const std::size_t wildcard = fs::exists(path) ? npos : path.find_first_of("*?[");
  if (path == "-" || (wildcard == npos && !fs::is_directory(path))) return {path};
  const file_pattern wanted(path, wildcard, how);
  const fs::path root = wanted.folder.empty() ? "." : wanted.folder;
  std::vector<std::string> found;
  for (auto entry = fs::is_directory(root) ? fs::recursive_directory_iterator(root)
                                           : fs::recursive_directory_iterator();
       entry != fs::end(entry); ++entry) {
    const bool is_passed_over = is_hidden(entry->path().filename().native());
    if (is_passed_over || (!wanted.is_deep && entry.depth() >= std::ranges::count(wanted.rest, '/')))
      entry.disable_recursion_pending();
    const fs::path within = entry->path().lexically_relative(root);
    if (!is_passed_over && entry->is_regular_file() && wanted.matches(within))
      found.push_back(fs::path(wanted.folder) / within);
  }
  std::ranges::sort(found);
  return found;
}

found_files find_objects(const store_path& location, folder_search how,
                         const storage::cancellation& cancelled) {
  const auto store = storage::open_store(location.store, cancelled);
  const std::string& key = location.key;
  // One file needs no right to list. If it is refused, a listing says better why.
  std::optional<stored_object> itself;
  std::optional<error> refusal;
  if (!key.empty() && !key.ends_with('/') && key.find('*') == npos)
    refusal = attempt([&] { itself = store->find(key); });
  if (refusal && refusal->number != errc::store_refused) throw failure(*refusal);
  if (itself && itself->size > 0) return current_among({*itself}, store, key, {*itself});

  const std::size_t wildcard = key.find_first_of("*?[\\");
  const file_pattern wanted(wildcard != npos || key.empty() || key.ends_with('/') ? key : key + "/", wildcard,
                            how);
  const std::string start = wildcard == npos ? wanted.folder : key.substr(0, wildcard);
  std::vector<stored_object> listed = store->list(start);
  if (listed.empty() && refusal) throw failure(*refusal);
  if (listed.empty() && itself) return {.files = {{location.store, *itself}}, .exists = true};
  std::vector<stored_object> matching;
  for (const stored_object& each : listed) {
    const std::string within = each.key.substr(wanted.folder.size());
    if (!is_folder(each, listed) && std::ranges::none_of(split(within, '/'), is_hidden) &&
        wanted.matches(within))
      matching.push_back(each);
  }
  if (wildcard != npos && matching.empty()) return {};
  return current_among(std::move(matching), store, start, listed);
}

std::vector<file_piece> found_files::for_load(const std::string& location) && {
  if (files.empty()) outdated.empty() ? fail_no_files(location) : fail_all_outdated(outdated[0]);
  return std::move(files);
}

void fail_no_files(const std::string& location) {
  fail(errc::bad_file, "There are no files in {}.", printable(location));
}

}  // namespace sixty::text
