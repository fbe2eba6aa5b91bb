#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <set>
#include "messages/schema.hpp"
#include "messages/segment.hpp"
#include "messages/statistics.hpp"

namespace sixty {

/// A table as of one commit.
struct table_version {
  table_definition definition;
  std::vector<std::shared_ptr<const segment>> segments;
  /// Over all segments, in the order of the columns.
  std::vector<column_statistics> statistics;
  /// By name_key.
  std::map<std::string, std::shared_ptr<const named_statistics>> histograms;
  /// The ids of the loads that were given one.
  std::shared_ptr<const std::set<std::string>> load_ids = std::make_shared<std::set<std::string>>();
  std::uint64_t rows = 0;
  /// What its deltas take in memory.
  std::uint64_t delta_bytes = 0;

  explicit table_version(table_definition defined);
  void add(std::shared_ptr<const segment> added);
  void remove_all_segments();
};
using table_ptr = std::shared_ptr<const table_version>;

struct view_entry {
  object_id id = 0;
  std::string name;
  /// Its CREATE VIEW, which is bound again at each use.
  std::string text;
};

// The maps are keyed by name_key.
struct schema_entry {
  object_id id = 0;
  std::string name;
  std::map<std::string, table_ptr> tables;
  std::map<std::string, view_entry> views;
};

struct database_entry {
  object_id id = 0;
  std::string name;
  std::string collation_name;
  std::map<std::string, schema_entry> schemas;
};

struct login_entry {
  std::string name;
  std::string password_hash;
};

/// The whole catalog as of one commit. It never changes, so any thread may read it; snapshots share their
/// tables.
struct snapshot {
  /// Random, and given when the data folder is made. Stores are marked with it.
  std::string warehouse_id;
  std::uint64_t commit = 0;
  std::uint32_t distributions = 0;
  table_defaults defaults;
  std::map<std::string, database_entry> databases;
  std::map<std::string, login_entry> logins;
};
using snapshot_ptr = std::shared_ptr<const snapshot>;

template <class Entry>
const Entry* find_named(const std::map<std::string, Entry>& entries, std::string_view name) {
  const auto found = entries.find(name_key(name));
  return found == entries.end() ? nullptr : &found->second;
}

/// Anything that a schema holds.
struct schema_object {
  object_id id = 0;
  const schema_entry* schema = nullptr;
  std::string_view name;
  /// As sys.objects has it: U for a table, V for a view.
  std::string_view type;
  /// Null unless it is one.
  const table_version* table = nullptr;
};

std::vector<schema_object> objects_of(const database_entry& database);

}  // namespace sixty
