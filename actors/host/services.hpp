#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/lib/store/import_rules.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/plan/reports.hpp"
#include "messages/plan/restore_point.hpp"

// What the process that hosts the actors does for them.
namespace sixty {

struct backup_request {
  store_path folder;
  /// Unset to go on as the folder was last told.
  std::optional<std::uint32_t> keep_days;
};

/// A backup that is being taken. Each call waits for the disk.
class backup_writer {
 public:
  virtual ~backup_writer() = default;

  /// Copies the catalog, and gives the segments that it lists and the backup lacks.
  virtual std::vector<segment_file> begin() = 0;
  /// True once the file is whole.
  virtual bool write(const segment_file& file, std::uint64_t offset, std::string_view bytes) = 0;
  /// Makes it one of the folder's backups, and gives its number.
  virtual std::uint64_t finish() = 0;
};

struct session_settings;

/// What the control node's actors need of their process. Any call may wait.
class warehouse_host {
 public:
  virtual ~warehouse_host() = default;

  /// It does not wait.
  virtual void spawn_session(std::uint64_t number, session_settings settings) = 0;
  /// Starts these compute nodes and ends the others, where they are its to start, and links to them.
  virtual void keep_nodes(const std::vector<node_id>& nodes) = 0;
  /// What each node may use, if so many compute nodes share this machine. It does not wait.
  virtual std::uint64_t memory_among(std::size_t nodes) const = 0;
  virtual const storage::import_rules& imports() const = 0;
  /// What opens the databases' master keys. It is made when it is first asked for.
  virtual std::string service_key() = 0;
  virtual std::shared_ptr<backup_writer> open_backup(backup_request wanted) = 0;
  /// Oldest first. None without a `store.url`.
  virtual std::vector<restore_point> restore_points() const = 0;
  /// What is wrong with the catalog's file.
  virtual std::vector<std::string> check_catalog() = 0;
  /// Each time that every distribution has come to have a node.
  virtual void note_ready() = 0;
  virtual void stop() = 0;
};

}  // namespace sixty
