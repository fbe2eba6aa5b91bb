#include "actors/lib/text/table_folders.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "actors/lib/text/load_files.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

bool is_data_of_iceberg(const fs::path& folder, file_tree& tree) {
  return folder.filename() == "data" &&
         std::ranges::any_of(tree.files_in(folder.parent_path() / "metadata"), [](const fs::path& each) {
           return each.filename().string().find(".metadata.json") != std::string::npos;
         });
}

class table_finder {
 public:
  explicit table_finder(file_tree& tree) : tree_(tree) {}

  /// The files of the Delta table that the folder is in, or null.
  const std::set<fs::path>* current_files(const fs::path& folder) {
    const auto [known, is_new] = tables_.try_emplace(folder);
    if (!is_new) return known->second;
    if (tree_.has_folder(folder / delta_log_name)) {
      about_file(tree_.name_of(folder),
                 [&] { known->second = &logs_.emplace_back(files_of_delta_table(folder, tree_)); });
      return known->second;
    }
    if (const bool is_hudi = tree_.has_folder(folder / hudi_folder_name);
        is_hudi || is_data_of_iceberg(folder, tree_)) {
      fail(errc::unsupported,
           "{} belongs to {} table, which keeps outdated files beside its current ones. sixty cannot tell "
           "them apart. "
           "Write the table's rows to a plain folder, and load that.",
           printable(tree_.name_of(folder)), is_hudi ? "a Hudi" : "an Iceberg");
    }
    return known->second = folder.has_relative_path() ? current_files(folder.parent_path()) : nullptr;
  }

 private:
  file_tree& tree_;
  std::deque<std::set<fs::path>> logs_;
  std::map<fs::path, const std::set<fs::path>*> tables_;
};

}  // namespace

std::vector<std::string> without_outdated_files(std::vector<std::string> paths, file_tree& tree) {
  table_finder finder(tree);
  std::erase_if(paths, [&](const std::string& path) {
    // Other files that are kept there are no part of the table, and a missing one is reported later.
    if (!path.ends_with(".parquet") || !tree.may_have_file(path)) return false;
    const fs::path folder = tree.folder_of(path);
    const auto* current = finder.current_files(folder);
    return current != nullptr && !current->contains(folder / fs::path(path).filename());
  });
  return paths;
}

void fail_all_outdated(const std::string& first) {
  fail(errc::bad_file,
       "{} is in a Delta table's folder, and the table's log lists none of these files as current. To load "
       "one all the "
       "same, copy it to another folder.",
       printable(first));
}

}  // namespace sixty::text
