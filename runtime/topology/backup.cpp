#include "runtime/topology/backup.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "actors/catalog/catalog_store.hpp"
#include "actors/common/fault_point.hpp"
#include "actors/common/segment_store.hpp"

namespace sixty {
namespace {

constexpr const char* catalog_name = "catalog.db";
constexpr const char* history_name = "history.db";
/// It holds the warehouse's id, and is what a running backup locks.
constexpr const char* mark_name = "backup";

fs::path draft_of(const fs::path& path) { return path.string() + ".new"; }

fs::path place_in(const fs::path& root, const segment_file& segment) {
  return root / "store" / std::to_string(segment.distribution) / fs::path(segment.name).filename();
}

std::vector<segment_file> files_of(const snapshot& view) {
  std::vector<segment_file> files;
  for (const auto& [key, database] : view.databases) {
    for (const auto& each : objects_of(database)) {
      for (const auto& stored : each.table != nullptr ? each.table->segments : segment_list()) {
        if (!stored->delta) files.push_back(stored->file);
      }
    }
  }
  return files;
}

/// A log that an earlier attempt left would be applied to the new file.
void clear_database(const fs::path& path) {
  for (const char* ending : {"", "-wal", "-shm", "-journal"}) fs::remove(path.string() + ending);
}

/// As of one moment, while others write.
void copy_database(const fs::path& from, const fs::path& to) {
  clear_database(to);
  file(to, O_WRONLY | O_CREAT).size();
  sqlite::database(from).run("VACUUM INTO ?", {to.string()});
}

void put_in_place(const fs::path& path) {
  file(draft_of(path), O_RDONLY).sync();
  fs::rename(draft_of(path), path);
}

class folder_backup : public backup_writer {
 public:
  folder_backup(const data_folder& from, fs::path to) : from_(from), root_(std::move(to)) {}

  std::vector<segment_file> begin() override {
    if (!root_.is_absolute()) {
      fail(errc::bad_backup, "A backup's folder is given as a whole path, which starts with /.");
    }
    make_private_folder(root_);
    if (!fs::exists(root_ / mark_name) && !fs::is_empty(root_)) {
      fail(errc::bad_backup, "{} is neither empty nor a backup. Name another folder.", root_.string());
    }
    mark_.emplace(root_ / mark_name, O_RDWR | O_CREAT);
    if (::flock(mark_->descriptor(), LOCK_EX | LOCK_NB) != 0) {
      fail(errc::bad_backup, "Another backup or a restore is using {}.", root_.string());
    }

    copy_database(from_.catalog(), draft_of(root_ / catalog_name));
    const snapshot_ptr copied = catalog_store(draft_of(root_ / catalog_name)).latest();
    if (mark_->size() == 0) mark_->write(copied->warehouse_id);
    mark_->sync();
    if (read_file(mark_->path()) != copied->warehouse_id) {
      fail(errc::bad_backup, "{} holds the backup of another warehouse. Name another folder.",
           root_.string());
    }

    auto files = files_of(*copied);
    for (const auto& each : files) listed_.insert(place_in(root_, each));
    std::erase_if(files, [&](const segment_file& each) {
      return !attempt([&] { check_segment(place_in(root_, each), each); });
    });
    for (const auto& each : files) make_private_folder(place_in(root_, each).parent_path());
    return files;
  }

  bool write(const segment_file& segment, std::uint64_t offset, std::string_view bytes) override {
    const fs::path path = place_in(root_, segment);
    file(draft_of(path), O_WRONLY | O_CREAT | (offset == 0 ? O_TRUNC : O_APPEND)).write(bytes);
    if (!bytes.empty() && offset + bytes.size() < segment.bytes) return false;
    check_segment(draft_of(path), segment);
    put_in_place(path);
    fault_point("backup-segment-copied");
    return true;
  }

  void finish() override {
    make_private_folder(root_ / "store");
    for (const auto& each : fs::directory_iterator(root_ / "store")) sync_folder(each.path());
    if (fs::exists(from_.history())) {
      copy_database(from_.history(), draft_of(root_ / history_name));
      put_in_place(root_ / history_name);
    }
    put_in_place(root_ / catalog_name);
    sync_folder(root_);
    fault_point("backup-catalog-replaced");
    for (const auto& each : fs::recursive_directory_iterator(root_ / "store")) {
      if (each.is_regular_file() && !listed_.contains(each.path())) fs::remove(each.path());
    }
    mark_.reset();
  }

 private:
  const data_folder& from_;
  fs::path root_;
  std::optional<file> mark_;
  std::set<fs::path> listed_;
};

/// Under its draft's name.
void copy_privately(const fs::path& from, const fs::path& to) {
  fs::copy_file(from, draft_of(to), fs::copy_options::overwrite_existing);
  fs::permissions(draft_of(to), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace

std::shared_ptr<backup_writer> open_backup(const data_folder& from, const fs::path& to) {
  return std::make_shared<folder_backup>(from, to);
}

std::size_t restore_backup(const fs::path& from, const data_folder& to) {
  if (!fs::exists(from / mark_name) || !fs::exists(from / catalog_name)) {
    fail(errc::bad_backup, "{} holds no finished backup.", from.string());
  }
  if (fs::exists(to.catalog()) || (!to.store_owner().empty() && !fs::exists(draft_of(to.catalog())))) {
    fail(errc::bad_data_folder, "{} has a warehouse already. Restore into a new folder, with --data.",
         to.root().string());
  }
  const file mark(from / mark_name, O_RDONLY);
  if (::flock(mark.descriptor(), LOCK_SH | LOCK_NB) != 0) {
    fail(errc::bad_backup, "A backup is being written to {}. Wait for it to end.", from.string());
  }

  clear_database(draft_of(to.catalog()));
  copy_privately(from / catalog_name, to.catalog());
  if (const auto faults = catalog_faults(draft_of(to.catalog())); !faults.empty()) {
    fail(errc::bad_backup, "The backup cannot be restored. {}", faults[0]);
  }
  std::optional<catalog_store> catalog(std::in_place, draft_of(to.catalog()));
  catalog->make_its_own();
  const snapshot_ptr view = catalog->latest();
  catalog.reset();

  const auto files = files_of(*view);
  for (const distribution_id id : first_nodes(view->distributions)) {
    make_private_folder(to.store() / std::to_string(id));
  }
  for (const auto& each : files) {
    const fs::path copy = place_in(to.root(), each);
    if (fs::exists(place_in(from, each))) copy_privately(place_in(from, each), copy);
    if (const auto fault = attempt([&] { check_segment(draft_of(copy), each); })) {
      fail(fault->number,
           "The backup cannot be restored: {} is damaged or missing. Backing up to it again would mend it.",
           place_in(from, each).string());
    }
    put_in_place(copy);
  }
  for (const auto& each : fs::directory_iterator(to.store())) sync_folder(each.path());
  if (fs::exists(from / history_name)) {
    copy_privately(from / history_name, to.history());
    put_in_place(to.history());
  }
  replace_file(to.store() / "owner", view->warehouse_id + "\n");
  put_in_place(to.catalog());
  sync_folder(to.root());
  return files.size();
}

std::vector<std::string> catalog_faults(const fs::path& catalog) {
  std::vector<std::string> faults;
  sqlite::database(catalog).run("PRAGMA integrity_check", {}, [&](sqlite::row row) {
    if (const std::string said = row.text(); said != "ok") {
      faults.push_back("The catalog is damaged: " + said);
    }
  });
  return faults;
}

void check_is_no_backup(const data_folder& folder) {
  if (fs::is_regular_file(folder.root() / mark_name)) {
    fail(errc::bad_data_folder, "{} is a backup. Use `sixty restore` to make a data folder from it.",
         folder.root().string());
  }
  if (fs::exists(draft_of(folder.catalog()))) {
    fail(errc::bad_data_folder, "A restore into {} did not finish. Run it again.", folder.root().string());
  }
}

}  // namespace sixty
