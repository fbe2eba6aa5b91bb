#include "runtime/topology/backup.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <mutex>

#include "actors/catalog/catalog_store.hpp"
#include "actors/lib/os/fault_point.hpp"
#include "actors/lib/store/segment_copy.hpp"
#include "actors/lib/store/segment_store.hpp"
#include "actors/lib/values/calendar.hpp"

namespace sixty {
namespace {

/// As of one moment, while others write.
void copy_database(const fs::path& from, const fs::path& to) {
  sqlite::database(from).run("VACUUM INTO ?", {to.string()});
}

std::map<std::string, stored_object> segments_in(const backup_folder& folder) {
  std::map<std::string, stored_object> found;
  for (const auto& each : folder.files().list("store/")) found[each.key] = each;
  return found;
}

class folder_backup : public backup_writer {
 public:
  folder_backup(const data_folder& from, const backup_request& wanted)
      : from_(from), to_(wanted.folder), keep_days_(wanted.keep_days) {}

  std::vector<segment_file> begin() override {
    if (to_.local_path("")) {
      if (!fs::path(to_.name()).is_absolute()) {
        fail(errc::bad_backup,
             "A backup's folder is given as a URL, or as a whole path, which starts with /.");
      }
      os::make_private_folder(to_.name());
    }
    const std::int64_t taken = values::ticks_now();
    work_.emplace();
    copy_database(from_.catalog(), *work_ / "catalog.db");
    const snapshot_ptr copied = catalog_store(*work_ / "catalog.db").latest();
    claim_for(copied->warehouse_id);
    to_.number_top_backup();
    draft_ = to_.begin_draft(taken);
    return lacking(files_of(*copied));
  }

  bool write(const segment_file& segment, std::uint64_t offset, std::string_view bytes) override {
    const std::string key = key_of(segment);
    auto copy =
        offset == 0 ? storage::checked_writer(to_.files().write(key, ""), segment) : take_unfinished(key);
    copy->write(bytes);
    if (!bytes.empty() && offset + bytes.size() < segment.bytes) {
      const std::scoped_lock lock(mutex_);
      unfinished_[key] = std::move(copy);
      return false;
    }
    copy->publish();
    os::fault_point("backup-segment-copied");
    return true;
  }

  std::uint64_t finish() override {
    to_.upload(std::make_shared<os::file>(*work_ / "catalog.db", O_RDONLY), draft_.catalog());
    if (fs::exists(from_.history())) {
      copy_database(from_.history(), *work_ / "history.db");
      to_.upload(std::make_shared<os::file>(*work_ / "history.db", O_RDONLY), draft_.history());
    }
    work_.reset();
    if (keep_days_) to_.keep_for(*keep_days_);
    to_.publish(draft_);
    os::fault_point("backup-published");
    if (const auto fault = attempt([&] { to_.expire(); })) {
      fail(fault->number, "Backup {} is whole, but old ones could not be cleared away. {}", draft_.number,
           fault->message);
    }
    lock_.reset();
    return draft_.number;
  }

 private:
  struct kept_segment {
    std::uint64_t checksum = 0;
    std::uint64_t backup = 0;
  };

  void claim_for(const std::string& warehouse) {
    storage::object_store& files = to_.files();
    const auto marked = files.get(backup_folder::mark);
    if (!marked && !files.list("", 1).empty()) {
      fail(errc::bad_backup, "{} is neither empty nor a backup. Name another folder.", to_.name());
    }
    if (marked == "") files.remove(backup_folder::mark);
    files.put_if_absent(backup_folder::mark, warehouse);
    if (files.get(backup_folder::mark) != warehouse) {
      fail(errc::bad_backup, "{} holds the backup of another warehouse. Name another folder.", to_.name());
    }
    // A store has no locks, but only this warehouse writes there.
    const auto local = to_.local_path(backup_folder::mark);
    lock_.emplace(local.value_or(from_.root() / "store-backup.lock"), O_RDWR | O_CREAT);
    if (::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0) {
      fail(errc::bad_backup, "Another backup or a restore is using {}.", local ? to_.name() : "a store");
    }
  }

  /// A folder's copies are read again. A store checks its own, so there it is enough that a backup lists
  /// them.
  std::vector<segment_file> lacking(std::vector<segment_file> files) {
    const auto present = segments_in(to_);
    std::erase_if(files, [&](const segment_file& each) {
      const auto found = present.find(key_of(each));
      if (found == present.end()) return false;
      const auto local = to_.local_path(found->first);
      if (local && !attempt([&] { storage::check_segment(*local, each); })) return true;
      const kept_segment* kept = find_kept(found->first);
      // A data folder that was put back from a copy of itself gives new segments the names of old ones.
      if (kept != nullptr && kept->checksum != each.checksum) {
        fail(errc::bad_backup,
             "Backup {} in {} is of another copy of this warehouse, and a new one would spoil it. Name "
             "another folder.",
             kept->backup, to_.name());
      }
      return !local && kept != nullptr && found->second.size == each.bytes;
    });
    return files;
  }

  const kept_segment* find_kept(const std::string& key) {
    if (!kept_) {
      kept_.emplace();
      for (const auto& earlier : to_.list()) {
        for (const auto& each : to_.segments_of(earlier))
          (*kept_)[key_of(each)] = {each.checksum, earlier.number};
      }
    }
    const auto found = kept_->find(key);
    return found == kept_->end() ? nullptr : &found->second;
  }

  std::unique_ptr<storage::object_writer> take_unfinished(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    return std::move(unfinished_.extract(key).mapped());
  }

  const data_folder& from_;
  backup_folder to_;
  std::optional<std::uint32_t> keep_days_;
  std::optional<os::file> lock_;
  std::optional<work_folder> work_;
  stored_backup draft_;
  std::optional<std::map<std::string, kept_segment>> kept_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<storage::object_writer>> unfinished_;
};

}  // namespace

std::vector<segment_file> files_of(const snapshot& view) {
  std::vector<segment_file> files;
  std::set<std::string_view> shared;
  for (const auto& [key, database] : view.databases) {
    for (const table_ptr& table : stored_tables(database)) {
      for (const auto& stored : table->segments) {
        if (stored->delta || (stored->is_shared() && !shared.insert(stored->file.name).second)) continue;
        files.push_back(stored->file);
      }
    }
  }
  return files;
}

std::shared_ptr<backup_writer> open_backup(const data_folder& from, const backup_request& wanted) {
  return std::make_shared<folder_backup>(from, wanted);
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

}  // namespace sixty
