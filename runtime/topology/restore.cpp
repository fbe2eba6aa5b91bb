#include "runtime/topology/restore.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "actors/catalog/catalog_copy.hpp"
#include "actors/catalog/catalog_store.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/segment_place.hpp"
#include "actors/lib/store/transfers.hpp"
#include "actors/lib/values/calendar.hpp"
#include "runtime/topology/backup.hpp"

namespace sixty {
namespace {

/// A store with segments in it, and where it has them.
struct segment_holder {
  storage::object_store& files;
  storage::segment_place (*place)(const segment_file&);
};

using storage::place_in_store;
storage::segment_place place_in_folder(const segment_file& segment) { return {key_of(segment)}; }
fs::path draft_catalog(const data_folder& folder) { return folder.root() / "catalog.db.new"; }

void copy_segment(const segment_file& segment, const segment_holder& from, storage::object_writer& to,
                  std::string_view advice) {
  const storage::segment_place place = from.place(segment);
  const auto fault = attempt([&] {
    storage::read_checked(storage::open_segment(from.files.shared_from_this(), place, segment), segment,
                          [&](std::string_view bytes) { to.write(bytes); });
  });
  if (!fault) return;
  if (fault->number != errc::damaged_segment)
    fail(fault->number, "Cannot copy {}. {}", from.files.name_of(place.key), fault->message);
  fail(fault->number, "{} is damaged or missing. {}", from.files.name_of(place.key), advice);
}

void copy_segments(const std::vector<segment_file>& files, const segment_holder& from,
                   const segment_holder& to, const std::string& drafts, std::string_view advice) {
  using by_offset = std::map<std::uint64_t, const segment_file*>;
  std::map<std::string, by_offset> by_key;
  for (const auto& each : files) by_key[to.place(each).key][to.place(each).offset] = &each;
  const std::vector<std::pair<std::string, by_offset>> objects(by_key.begin(), by_key.end());
  storage::for_each_at_once(objects.size(), [&](std::size_t position) {
    const auto copy = to.files.write(objects[position].first, drafts);
    for (std::uint64_t written = 0; const auto& [offset, segment] : objects[position].second) {
      // A pack may have lost some of its segments.
      copy->write(std::string(offset - written, '\0'));
      copy_segment(*segment, from, *copy, advice);
      written = offset + segment->bytes;
    }
    copy->publish();
  });
}

void check_is_new(const data_folder& to) {
  if (!data_folder::has_warehouse(to.root()) && (to.store_owner().empty() || fs::exists(draft_catalog(to))))
    return;
  fail(errc::bad_data_folder, "{} has a warehouse already. Restore into a new folder, with --data.",
       to.root().string());
}

/// The folder has the draft of a catalog.
std::size_t finish_restore(const segment_holder& from, const data_folder& to, std::string_view advice) {
  if (const auto faults = catalog_faults(draft_catalog(to)); !faults.empty())
    fail(errc::bad_backup, "It cannot be restored. {}", faults[0]);
  std::optional<catalog_store> catalog(std::in_place, draft_catalog(to));
  catalog->make_its_own();
  const snapshot_ptr view = catalog->latest();
  catalog.reset();

  for (const distribution_id id : first_nodes(view->distributions))
    os::make_private_folder(to.store() / std::to_string(id));
  // Apart, so that a second try clears away what the first one left.
  const fs::path drafts = to.store() / "drafts";
  os::make_private_folder(drafts);
  const auto files = files_of(*view);
  copy_segments(files, from, {*open_warehouse_store(to.root()), place_in_folder}, drafts, advice);
  fs::remove_all(drafts);
  os::replace_file(to.store() / "owner", view->warehouse_id + "\n");
  os::file(draft_catalog(to), O_RDONLY).sync();
  fs::rename(draft_catalog(to), to.catalog());
  os::sync_folder(to.root());
  return files.size();
}

storage::commit_log log_in(const store_handle& store) {
  return {store, load<std::uint64_t>(os::random_token(sizeof(std::uint64_t)).data()), values::ticks_now};
}

/// Null if it has none.
snapshot_ptr warehouse_in(const store_handle& store) {
  const work_folder work;
  {
    catalog_copy copy(work / "catalog.db");
    log_in(store).follow(copy);
  }
  return catalog_store(work / "catalog.db").latest();
}

[[noreturn]] void fail_taken(const std::string& url) {
  fail(errc::bad_data_folder, "{} has a warehouse already. Name another place.", url);
}

}  // namespace

std::size_t restore_backup(const backup_folder& from, const stored_backup& chosen, const data_folder& to) {
  check_is_new(to);
  std::optional<os::file> lock;
  if (const auto mark = from.local_path(backup_folder::mark)) lock.emplace(*mark, O_RDONLY);
  if (lock && ::flock(lock->descriptor(), LOCK_SH | LOCK_NB) != 0) {
    fail(errc::bad_backup, "A backup is being written to {}. Wait for it to end.", from.name());
  }
  clear_database(draft_catalog(to));
  if (!from.download(chosen.catalog(), draft_catalog(to))) {
    fail(errc::bad_backup, "The backup cannot be restored: {} is missing.",
         from.files().name_of(chosen.catalog()));
  }
  from.download(chosen.history(), to.history());
  return finish_restore({from.files(), place_in_folder}, to,
                        "Put the file back from another copy, or choose another backup with --number.");
}

std::size_t restore_from_store(const store_handle& from, std::int64_t& time, const data_folder& to) {
  check_is_new(to);
  storage::commit_log log = log_in(from);
  if (const auto points = log.checkpoints(); !points.empty() && time < points[0].time) {
    fail(errc::bad_backup, "{} reaches back only to {} UTC.", from->name_of(""),
         values::format_moment({points[0].time}, sql_type::of(type_id::datetime2)));
  }
  {
    catalog_copy copy(draft_catalog(to));
    log.read_until(time, copy);
  }
  time = log.position().time;
  return finish_restore({*from, place_in_store}, to, "Choose another time, or restore a backup.");
}

std::size_t move_to_store(const data_folder& from, const std::string& url) {
  if (!from.store_url().empty())
    fail(errc::bad_data_folder, "The warehouse is in {} already.", from.store_url());
  const store_handle store = open_warehouse_store(url);
  check_conditional_puts(*store);
  storage::commit_log log = log_in(store);
  const fs::path own = from.catalog();
  std::optional<catalog_store> catalog(std::in_place, own);
  const snapshot_ptr view = catalog->latest();
  const auto files = files_of(*view);
  // Before any takeover, which would stop a warehouse that runs there.
  if (const snapshot_ptr there = warehouse_in(store)) {
    // Otherwise an earlier try has got this far.
    if (there->warehouse_id != view->warehouse_id || there->commit != view->commit) fail_taken(url);
  } else {
    copy_segments(
        files, {*open_warehouse_store(from.root()), place_in_folder}, {*store, place_in_store}, "",
        "Nothing was moved. If other hosts have the segments, take a backup, restore it, and move that.");
    const work_folder work;
    catalog_copy others(work / "catalog.db");
    if (!log.take_over(others) || fs::file_size(work / "catalog.db") > 0) fail_taken(url);
    give_keys(from, *store);
    catalog->keep_in(store, log, std::nullopt, false);
  }
  catalog.reset();
  from.remember_store(url);
  fs::rename(own, own.string() + ".moved");
  return files.size();
}

void check_is_no_backup(const data_folder& folder) {
  if (backup_folder({storage::local_files(), folder.root()}).is_marked()) {
    fail(errc::bad_data_folder, "{} is a backup. Use `sixty restore` to make a data folder from it.",
         folder.root().string());
  }
  if (fs::exists(draft_catalog(folder))) {
    fail(errc::bad_data_folder, "A restore into {} did not finish. Run it again.", folder.root().string());
  }
}

}  // namespace sixty
