#include "actors/lib/text/file_tree.hpp"

#include <fcntl.h>

#include <algorithm>

#include "actors/lib/store/read_ahead.hpp"
#include "actors/lib/store/transfers.hpp"
#include "actors/lib/text/table_folders.hpp"
#include "messages/base/error.hpp"

namespace sixty::text {
namespace {

class machine_folders : public file_tree {
 public:
  explicit machine_folders(path_check check) : check_(std::move(check)) {}

  bool has_folder(const fs::path& path) override {
    std::error_code unreadable;
    return fs::is_directory(path, unreadable);
  }
  bool may_have_file(const fs::path& path) override { return fs::exists(path); }
  std::vector<fs::path> files_in(const fs::path& folder) override {
    std::vector<fs::path> found;
    for (std::error_code missing; const auto& each : fs::directory_iterator(folder, missing)) {
      if (each.is_regular_file()) found.push_back(each.path());
    }
    return found;
  }
  os::readable_ptr open(const fs::path& path) override {
    check_(path);
    return std::make_shared<os::file>(path, O_RDONLY);
  }
  fs::path folder_of(const fs::path& file) override {
    return fs::canonical(fs::absolute(file).parent_path());
  }
  std::string name_of(const fs::path& path) override { return path; }

 private:
  path_check check_;
};

class store_folders : public file_tree {
 public:
  store_folders(std::shared_ptr<storage::object_store> store, const std::string& start,
                const std::vector<stored_object>& listed)
      : store_(std::move(store)) {
    add(start, listed);
    // The folders above would otherwise be asked about one by one.
    std::vector<std::string> marks;
    for (fs::path folder = fs::path("/" + start).parent_path();; folder = folder.parent_path()) {
      for (const std::string_view name : {delta_log_name, hudi_folder_name}) {
        if (const std::string mark = key_of(folder / name) + "/"; !is_listed(mark)) marks.push_back(mark);
      }
      if (!folder.has_relative_path()) break;
    }
    std::vector<std::vector<stored_object>> found(marks.size());
    storage::for_each_at_once(marks.size(), [&](std::size_t i) { found[i] = list_if_allowed(marks[i]); });
    for (std::size_t i = 0; i < marks.size(); ++i) add(marks[i], found[i]);
  }

  bool has_folder(const fs::path& path) override {
    const std::string start = key_of(path) + "/";
    const auto first = first_under(start);
    return first != objects_.end() && first->first.starts_with(start);
  }
  bool may_have_file(const fs::path& path) override {
    return !is_listed(key_of(path)) || objects_.contains(key_of(path));
  }
  std::vector<fs::path> files_in(const fs::path& folder) override {
    const std::string start = key_of(folder) + "/";
    std::vector<fs::path> found;
    for (auto each = first_under(start); each != objects_.end() && each->first.starts_with(start); ++each) {
      if (each->first.find('/', start.size()) == std::string::npos) found.emplace_back("/" + each->first);
    }
    return found;
  }
  os::readable_ptr open(const fs::path& path) override {
    const stored_object& object = objects_.at(key_of(path));
    return storage::read_ahead(store_->open(object), {{{0, object.size}}}, 32 * mebibyte);
  }
  fs::path folder_of(const fs::path& file) override { return file.parent_path(); }
  std::string name_of(const fs::path& path) override { return store_->name_of(key_of(path)); }

 private:
  static std::string key_of(const fs::path& path) { return path.string().substr(1); }

  bool is_listed(const std::string& key) const {
    return std::ranges::any_of(listed_, [&](const std::string& start) { return key.starts_with(start); });
  }

  /// A credential can be for one folder, or one file, alone.
  std::vector<stored_object> list_if_allowed(const std::string& start) const {
    std::vector<stored_object> found;
    const auto fault = attempt([&] { found = store_->list(start); });
    if (fault && fault->number != errc::store_refused) throw failure(*fault);
    return found;
  }

  void add(const std::string& start, const std::vector<stored_object>& objects) {
    listed_.push_back(start);
    for (const auto& each : objects) objects_.emplace_hint(objects_.end(), each.key, each);
  }

  std::map<std::string, stored_object>::const_iterator first_under(const std::string& start) {
    if (!is_listed(start)) add(start, list_if_allowed(start));
    return objects_.lower_bound(start);
  }

  std::shared_ptr<storage::object_store> store_;
  std::vector<std::string> listed_;
  std::map<std::string, stored_object> objects_;
};

}  // namespace

std::unique_ptr<file_tree> local_tree(path_check check) {
  return std::make_unique<machine_folders>(std::move(check));
}

std::unique_ptr<file_tree> store_tree(std::shared_ptr<storage::object_store> store, const std::string& start,
                                      const std::vector<stored_object>& listed) {
  return std::make_unique<store_folders>(std::move(store), start, listed);
}

}  // namespace sixty::text
