#pragma once

#include <optional>
#include <vector>

#include "actors/lib/store/object_store.hpp"
#include "messages/catalog/segment.hpp"

namespace sixty {

struct stored_backup {
  /// Counted from 1, and never used again.
  std::uint64_t number = 0;
  /// In UTC ticks, to the millisecond.
  std::int64_t taken = 0;
  /// What the keys of its own files start with.
  std::string folder;

  std::string catalog() const { return folder + "catalog.db"; }
  std::string history() const { return folder + "history.db"; }
  /// "2024-03-01 10:00:00.000"
  std::string time_text() const;
};

/// A folder among the temporary files that only its owner can enter, for as long as this lasts.
class work_folder {
 public:
  work_folder();
  work_folder(const work_folder&) = delete;
  ~work_folder();

  fs::path operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_;
};

/// The backups of one warehouse, in a folder on this machine or in a store:
///
///   backup                 the warehouse's id; on this machine, whoever uses the folder locks this file
///   keep-days              how long a backup is kept after the next one, if that has been said
///   store/                 the segments of all of them, under the paths that they have in a data folder
///   backups/N/             one backup: catalog.db, history.db, and the time in `taken`
///
/// A backup exists while its `taken` does. Backup 1 may instead have its two databases at the top, and its
/// time as the catalog's, as releases of catalog format 4 stored it.
class backup_folder {
 public:
  static constexpr std::uint32_t default_keep_days = 7;
  static constexpr const char* mark = "backup";

  explicit backup_folder(const store_path& root);

  storage::object_store& files() const { return *files_; }
  /// As the user wrote it.
  const std::string& name() const { return name_; }
  /// Unset for a folder in a store.
  std::optional<fs::path> local_path(const std::string& key) const;
  /// Whether the folder holds backups, or is the folder of one.
  bool is_marked() const;

  /// Oldest first.
  std::vector<stored_backup> list() const;
  /// The one with that number, or else the last that was taken by that time, or else the latest.
  stored_backup choose(std::optional<std::uint64_t> number, std::optional<std::int64_t> time) const;
  std::vector<segment_file> segments_of(const stored_backup& backup) const;

  /// False if there is no such file.
  bool download(const std::string& key, const fs::path& to) const;
  void upload(const os::readable_ptr& from, const std::string& key) const;

  /// Moves a backup from the top into `backups/1`.
  void number_top_backup() const;
  /// The next backup, which has no files yet.
  stored_backup begin_draft(std::int64_t taken) const;
  void publish(const stored_backup& draft) const;
  void keep_for(std::uint32_t days) const;
  /// Deletes the backups that are past their time, but never the last two, and the files that none needs.
  void expire() const;

 private:
  std::uint32_t keep_days() const;
  void remove(const stored_backup& unwanted) const;

  std::string name_;
  std::shared_ptr<storage::object_store> files_;
};

/// Where a segment is in a data folder, or a folder of backups.
std::string key_of(const segment_file& segment);

}  // namespace sixty
