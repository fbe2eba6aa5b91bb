#include "runtime/topology/backup.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "actors/catalog/catalog_store.hpp"
#include "actors/lib/os/fault_point.hpp"
#include "actors/lib/store/segment_store.hpp"

namespace sixty {
namespace {

fs::path draft_of(const fs::path& path) { return path.string() + ".new"; }

std::vector<segment_file> files_of(const snapshot& view) {
  std::vector<segment_file> files;
  std::set<std::string_view> shared;
  for (const auto& [key, database] : view.databases) {
    for (const auto& each : objects_of(database)) {
      for (const auto& stored : each.table != nullptr ? each.table->segments : segment_list()) {
        if (stored->delta || (stored->is_shared() && !shared.insert(stored->file.name).second)) continue;
        files.push_back(stored->file);
      }
    }
  }
  return files;
}

/// As of one moment, while others write.
void copy_database(const fs::path& from, const fs::path& to) {
  clear_database(to);
  os::file(to, O_WRONLY | O_CREAT).size();
  sqlite::database(from).run("VACUUM INTO ?", {to.string()});
}

void put_in_place(const fs::path& path) {
  os::file(draft_of(path), O_RDONLY).sync();
  fs::rename(draft_of(path), path);
}

class folder_backup : public backup_writer {
 public:
  folder_backup(const data_folder& from, backup_request wanted)
      : from_(from), to_(std::move(wanted.folder)), keep_days_(wanted.keep_days) {}

  std::vector<segment_file> begin() override {
    const fs::path& root = to_.root();
    if (!root.is_absolute()) {
      fail(errc::bad_backup, "A backup's folder is given as a whole path, which starts with /.");
    }
    os::make_private_folder(root);
    if (!fs::exists(to_.mark()) && !fs::is_empty(root)) {
      fail(errc::bad_backup, "{} is neither empty nor a backup. Name another folder.", root.string());
    }
    mark_.emplace(to_.mark(), O_RDWR | O_CREAT);
    if (::flock(mark_->descriptor(), LOCK_EX | LOCK_NB) != 0) {
      fail(errc::bad_backup, "Another backup or a restore is using {}.", root.string());
    }

    to_.number_top_backup();
    draft_ = to_.begin_draft();
    copy_database(from_.catalog(), draft_.catalog());
    const snapshot_ptr copied = catalog_store(draft_.catalog()).latest();
    if (mark_->size() == 0) mark_->write(copied->warehouse_id);
    mark_->sync();
    os::sync_folder(root);
    if (os::read_file(mark_->path()) != copied->warehouse_id) {
      fs::remove_all(draft_.folder);
      fail(errc::bad_backup, "{} holds the backup of another warehouse. Name another folder.", root.string());
    }

    auto files = files_of(*copied);
    std::erase_if(files, [&](const segment_file& each) {
      return !attempt([&] { storage::check_segment(place_in(root, each), each); });
    });
    check_none_is_anothers(files);
    for (const auto& each : files) os::make_private_folder(place_in(root, each).parent_path());
    return files;
  }

  bool write(const segment_file& segment, std::uint64_t offset, std::string_view bytes) override {
    const fs::path path = place_in(to_.root(), segment);
    os::file(draft_of(path), O_WRONLY | O_CREAT | (offset == 0 ? O_TRUNC : O_APPEND)).write(bytes);
    if (!bytes.empty() && offset + bytes.size() < segment.bytes) return false;
    storage::check_segment(draft_of(path), segment);
    put_in_place(path);
    os::fault_point("backup-segment-copied");
    return true;
  }

  std::uint64_t finish() override {
    os::make_private_folder(to_.store());
    for (const auto& each : fs::directory_iterator(to_.store())) os::sync_folder(each.path());
    if (fs::exists(from_.history())) {
      copy_database(from_.history(), draft_.history());
      os::file(draft_.history(), O_RDONLY).sync();
    }
    os::file(draft_.catalog(), O_RDONLY).sync();
    if (keep_days_) to_.keep_for(*keep_days_);
    to_.publish(draft_);
    os::fault_point("backup-published");
    if (const auto fault = attempt([&] { to_.expire(); })) {
      fail(fault->number, "Backup {} is whole, but old ones could not be cleared away. {}", draft_.number,
           fault->message);
    }
    mark_.reset();
    return draft_.number;
  }

 private:
  /// A data folder that was put back from a copy of itself gives new segments the names of old ones.
  void check_none_is_anothers(const std::vector<segment_file>& lacking) const {
    std::map<fs::path, std::uint64_t> replaced;
    for (const auto& each : lacking) {
      const fs::path path = place_in(to_.root(), each);
      if (fs::exists(path)) replaced[path] = each.checksum;
    }
    if (replaced.empty()) return;
    for (const auto& earlier : to_.list()) {
      for (const auto& each : earlier.segments()) {
        const auto found = replaced.find(place_in(to_.root(), each));
        if (found == replaced.end() || found->second == each.checksum) continue;
        fail(errc::bad_backup,
             "Backup {} in {} is of another copy of this warehouse, and a new one would spoil it. Name "
             "another "
             "folder.",
             earlier.number, to_.root().string());
      }
    }
  }

  const data_folder& from_;
  backup_folder to_;
  std::optional<std::uint32_t> keep_days_;
  std::optional<os::file> mark_;
  stored_backup draft_;
};

/// Under its draft's name.
void copy_privately(const fs::path& from, const fs::path& to) {
  fs::copy_file(from, draft_of(to), fs::copy_options::overwrite_existing);
  fs::permissions(draft_of(to), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace

std::shared_ptr<backup_writer> open_backup(const data_folder& from, backup_request wanted) {
  return std::make_shared<folder_backup>(from, std::move(wanted));
}

std::size_t restore_backup(const backup_folder& from, const stored_backup& chosen, const data_folder& to) {
  if (fs::exists(to.catalog()) || (!to.store_owner().empty() && !fs::exists(draft_of(to.catalog())))) {
    fail(errc::bad_data_folder, "{} has a warehouse already. Restore into a new folder, with --data.",
         to.root().string());
  }
  const os::file mark(from.mark(), O_RDONLY);
  if (::flock(mark.descriptor(), LOCK_SH | LOCK_NB) != 0) {
    fail(errc::bad_backup, "A backup is being written to {}. Wait for it to end.", from.root().string());
  }

  clear_database(draft_of(to.catalog()));
  copy_privately(chosen.catalog(), to.catalog());
  if (const auto faults = catalog_faults(draft_of(to.catalog())); !faults.empty()) {
    fail(errc::bad_backup, "The backup cannot be restored. {}", faults[0]);
  }
  std::optional<catalog_store> catalog(std::in_place, draft_of(to.catalog()));
  catalog->make_its_own();
  const snapshot_ptr view = catalog->latest();
  catalog.reset();

  const auto files = files_of(*view);
  for (const distribution_id id : first_nodes(view->distributions)) {
    os::make_private_folder(to.store() / std::to_string(id));
  }
  for (const auto& each : files) {
    const fs::path copy = place_in(to.root(), each);
    if (fs::exists(place_in(from.root(), each))) copy_privately(place_in(from.root(), each), copy);
    if (const auto fault = attempt([&] { storage::check_segment(draft_of(copy), each); })) {
      fail(fault->number,
           "Backup {} cannot be restored: {} is damaged or missing. Put the file back from another copy, or "
           "choose another backup with --number.",
           chosen.number, place_in(from.root(), each).string());
    }
    put_in_place(copy);
  }
  for (const auto& each : fs::directory_iterator(to.store())) os::sync_folder(each.path());
  if (fs::exists(chosen.history())) {
    copy_privately(chosen.history(), to.history());
    put_in_place(to.history());
  }
  os::replace_file(to.store() / "owner", view->warehouse_id + "\n");
  put_in_place(to.catalog());
  os::sync_folder(to.root());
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
  if (backup_folder(folder.root()).is_marked()) {
    fail(errc::bad_data_folder, "{} is a backup. Use `sixty restore` to make a data folder from it.",
         folder.root().string());
  }
  if (fs::exists(draft_of(folder.catalog()))) {
    fail(errc::bad_data_folder, "A restore into {} did not finish. Run it again.", folder.root().string());
  }
}

}  // namespace sixty
