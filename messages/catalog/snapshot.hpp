#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/catalog/access.hpp"
#include "messages/catalog/directory.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/catalog/statistics.hpp"

namespace sixty {

using segment_list = std::vector<segment_ptr>;

/// Deltas are held in memory and sent with every query, so past this a table's writes make files instead.
inline constexpr std::uint64_t most_delta_bytes = 32 * mebibyte;

/// In UTC ticks.
struct object_times {
  std::int64_t created = 0;
  std::int64_t modified = 0;
  SIXTY_FIELDS(created, modified)
};

struct external_listing;

/// A table as of one commit.
struct table_version {
  table_definition definition;
  /// Oldest first.
  segment_list segments;
  /// Over all segments, in the order of the columns. The sketches are of all the rows that it has had since
  /// it was last empty.
  std::vector<column_statistics> statistics;
  /// By name_key.
  std::map<std::string, std::shared_ptr<const named_statistics>> histograms;
  /// The ids of the loads that were given one.
  std::shared_ptr<const std::set<std::string>> load_ids = std::make_shared<std::set<std::string>>();
  /// Not counting those that are deleted, as the statistics still do.
  std::uint64_t rows = 0;
  /// What its deltas take in memory.
  std::uint64_t delta_bytes = 0;
  object_times times;
  /// Only in the copy of an external table that a statement scans, whose `rows` are then a guess.
  std::shared_ptr<const external_listing> files;
  /// If it stores a materialized view: what its segments are of, oldest first.
  std::vector<std::shared_ptr<const view_part>> parts;

  table_version() = default;
  explicit table_version(table_definition defined);
  SIXTY_FIELDS(definition, segments, statistics, histograms, load_ids, rows, delta_bytes, times, parts)
};
using table_ptr = std::shared_ptr<const table_version>;

/// A view, a procedure, a function or a security policy.
struct view_entry {
  object_id id = 0;
  std::string name;
  /// Its CREATE, which is bound again at each use.
  std::string text;
  /// As sys.objects has it: V, P, FN for a scalar function, IF for an inline one, or SP for a policy.
  std::string type = "V";
  object_times times;
  SIXTY_FIELDS(id, name, text, type, times)
};

struct schema_entry {
  object_id id = 0;
  std::string name;
  directory<table_ptr> tables;
  directory<view_entry> views;
  /// The tables that have a constraint, by its name_key and by its id in digits.
  paged_map<std::string, std::vector<object_id>> constraint_owners;
  SIXTY_FIELDS(id, name, tables, views, constraint_owners)
};

// The maps are keyed by name_key.
struct database_entry {
  object_id id = 0;
  std::string name;
  std::string collation_name;
  std::map<std::string, schema_entry> schemas;
  rules_ptr rules = new_database_rules(name == master_database);
  SIXTY_FIELDS(id, name, collation_name, schemas, rules)
};

/// An object has its id before it is committed, so that its transaction can use it.
struct object_ids {
  std::atomic<object_id> last = 0;
  std::atomic<object_id> last_temporary = temporary_schema_id;

  object_id next(bool is_temporary = false) { return is_temporary ? --last_temporary : ++last; }
  SIXTY_FIELDS(last, last_temporary)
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
  rules_ptr server = new_server_rules();
  /// The last commit that took a segment from a table.
  std::uint64_t last_removal = 0;
  /// The one part that changes, and that all snapshots share.
  std::shared_ptr<object_ids> ids = std::make_shared<object_ids>();
  SIXTY_FIELDS(warehouse_id, commit, distributions, defaults, databases, server, last_removal, ids)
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
  /// As sys.objects has it: U for a table, or a view_entry's.
  std::string_view type;
  /// Null unless it is one.
  const table_version* table = nullptr;
  const view_entry* view = nullptr;
  /// For a constraint: its table, and its column or its key.
  const table_version* parent = nullptr;
  const column_definition* column = nullptr;
  const index_definition* key = nullptr;
};

std::vector<schema_object> objects_of(const database_entry& database);
/// Those that can have segments, which the hidden ones of materialized views are among.
std::vector<table_ptr> stored_tables(const database_entry& database);

/// Both are null if there is no table or view with that id.
std::pair<const database_entry*, const schema_entry*> holders_of(const snapshot& view, object_id id);
/// Null if there is none.
table_ptr table_with_id(const snapshot& view, object_id id);
/// A session's tempdb, before it has tables.
database_entry empty_temporary_database(const snapshot& view);

}  // namespace sixty
