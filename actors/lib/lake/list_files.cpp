#include "actors/lib/lake/list_files.hpp"

#include <fmt/chrono.h>

#include <set>

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/text/table_folders.hpp"
#include "messages/base/words.hpp"

namespace sixty::lake {

text::found_files list_files(const store_path& location, const storage::import_rules& rules,
                             const storage::cancellation& cancelled) {
  if (!location.is_local()) return text::find_objects(location, text::folder_search::recursive, cancelled);
  const auto allowed = [&](const fs::path& path) { return rules.confined(path); };
  // Before any search, so that no error tells what is outside.
  allowed(location.key.substr(0, location.key.find_first_of("*?[")));
  std::vector<std::string> paths;
  for (const auto& each : text::find_files(location.key, text::folder_search::recursive))
    paths.push_back(allowed(each));
  const auto current = text::without_outdated_files(paths, *text::local_tree(allowed));
  const std::set<std::string> is_current(current.begin(), current.end());
  const auto store = storage::open_store(location.store);
  text::found_files found{.exists = fs::is_directory(location.key)};
  for (const auto& each : paths) {
    if (!is_current.contains(each)) {
      found.outdated.push_back(each);
    } else if (auto object = store->find(each)) {
      found.files.push_back({location.store, std::move(*object)});
    }
  }
  found.exists |= !found.files.empty() || !found.outdated.empty();
  return found;
}

store_path path_under(const store_path& folder, std::string_view name) {
  const std::string rest(name.substr(std::min(name.find_first_not_of('/'), name.size())));
  return {folder.store,
          folder.key.empty() || folder.key.ends_with('/') ? folder.key + rest : folder.key + "/" + rest};
}

store_path stem_of_rejects(const store_path& folder, const storage::import_rules& rules, std::uint64_t job) {
  store_path stem =
      path_under(folder, fmt::format("_rejectedrows/{:%Y%m%d-%H%M%S}/QID{}_{}",
                                     fmt::gmtime(std::time(nullptr)), job, os::random_token(8)));
  if (stem.is_local()) stem.key = rules.confined(stem.key);
  return stem;
}

void name_rejects(reject_policy& policy, const store_path& stem, const std::string& ending) {
  policy.path = stem.key + ending + ".Row.Txt";
  policy.reasons_path = stem.key + ending + ".Error.Txt";
  if (!stem.is_local()) policy.store = stem.store;
}

}  // namespace sixty::lake
