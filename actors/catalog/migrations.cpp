// The catalog's tables, as the steps from each format to the next. A released step never changes.
#include <array>

#include "actors/catalog/catalog_format.hpp"
#include "actors/catalog/stored_segments.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr std::int64_t application_id = 0x36307479;

constexpr const char* format_1 = R"(
CREATE TABLE warehouse (
  id TEXT NOT NULL, distributions INTEGER NOT NULL,
  default_distribution TEXT NOT NULL, default_storage TEXT NOT NULL, default_collation TEXT NOT NULL,
  last_commit INTEGER NOT NULL, last_object_id INTEGER NOT NULL, first_unreserved_job INTEGER NOT NULL);
CREATE TABLE logins (name TEXT PRIMARY KEY, password_hash TEXT NOT NULL);
CREATE TABLE databases (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE schemas (id INTEGER PRIMARY KEY, database_id INTEGER NOT NULL REFERENCES databases, name TEXT NOT NULL);
CREATE TABLE tables (
  id INTEGER PRIMARY KEY, schema_id INTEGER NOT NULL REFERENCES schemas, name TEXT NOT NULL,
  distribution TEXT NOT NULL, storage TEXT NOT NULL, last_column_id INTEGER NOT NULL, created TEXT NOT NULL);
CREATE TABLE columns (
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, id INTEGER NOT NULL, name TEXT NOT NULL,
  type TEXT NOT NULL, precision INTEGER NOT NULL, scale INTEGER NOT NULL, length INTEGER NOT NULL,
  collation TEXT NOT NULL, nullable INTEGER NOT NULL, PRIMARY KEY (table_id, id));
CREATE TABLE views (
  id INTEGER PRIMARY KEY, schema_id INTEGER NOT NULL REFERENCES schemas, name TEXT NOT NULL, text TEXT NOT NULL,
  created TEXT NOT NULL);
-- The purpose is 'hash', 'order', or 'index ' and an index's name.
CREATE TABLE key_columns (
  table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, purpose TEXT NOT NULL, position INTEGER NOT NULL,
  column_id INTEGER NOT NULL, descending INTEGER NOT NULL, PRIMARY KEY (table_id, purpose, position));
-- A dropped table's segments stay, marked as removed, until no snapshot needs them.
CREATE TABLE segments (
  id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, distribution INTEGER NOT NULL, name TEXT NOT NULL UNIQUE,
  bytes INTEGER NOT NULL, checksum INTEGER NOT NULL, row_count INTEGER NOT NULL,
  added_by INTEGER NOT NULL, removed_by INTEGER);
CREATE INDEX segments_by_table ON segments (table_id);
CREATE TABLE segment_columns (
  segment_id INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE, column_id INTEGER NOT NULL,
  nulls INTEGER NOT NULL, bytes INTEGER NOT NULL, least BLOB, greatest BLOB, sketch BLOB NOT NULL,
  delta BLOB, PRIMARY KEY (segment_id, column_id));
CREATE TABLE statistics (
  id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, name TEXT NOT NULL,
  updated INTEGER NOT NULL, row_count INTEGER NOT NULL, UNIQUE (table_id, name));
CREATE TABLE statistics_columns (
  statistics_id INTEGER NOT NULL REFERENCES statistics ON DELETE CASCADE, position INTEGER NOT NULL,
  column_id INTEGER NOT NULL, distinct_values INTEGER NOT NULL, PRIMARY KEY (statistics_id, position));
CREATE TABLE histogram_steps (
  statistics_id INTEGER NOT NULL REFERENCES statistics ON DELETE CASCADE, position INTEGER NOT NULL,
  is_null INTEGER NOT NULL, key BLOB, equal_rows INTEGER NOT NULL, range_rows INTEGER NOT NULL,
  range_values INTEGER NOT NULL, PRIMARY KEY (statistics_id, position));
)";

constexpr const char* format_2 = R"(
ALTER TABLE databases ADD COLUMN collation TEXT NOT NULL DEFAULT '';
UPDATE databases SET collation = (SELECT default_collation FROM warehouse);
ALTER TABLE statistics ADD COLUMN filter TEXT NOT NULL DEFAULT '';
CREATE TABLE applied_loads (table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, id TEXT NOT NULL,
                            PRIMARY KEY (table_id, id));
)";

constexpr const char* format_3 = R"(
INSERT INTO databases SELECT last_object_id + 1, 'master', default_collation FROM warehouse;
INSERT INTO schemas SELECT last_object_id + 2, last_object_id + 1, 'dbo' FROM warehouse;
UPDATE warehouse SET last_object_id = last_object_id + 2;
ALTER TABLE tables ADD COLUMN clustered_name TEXT NOT NULL DEFAULT '';
ALTER TABLE views ADD COLUMN type TEXT NOT NULL DEFAULT 'V';
ALTER TABLE views ADD COLUMN modified TEXT;
ALTER TABLE tables ADD COLUMN modified TEXT;
ALTER TABLE segment_columns ADD COLUMN commonest BLOB;
ALTER TABLE segment_columns ADD COLUMN commonest_rows INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tables ADD COLUMN is_archive INTEGER NOT NULL DEFAULT 0;
-- A column id of 0 is for none.
ALTER TABLE tables ADD COLUMN identity_column INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tables ADD COLUMN identity_seed INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tables ADD COLUMN identity_step INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tables ADD COLUMN partition_column INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tables ADD COLUMN is_range_right INTEGER NOT NULL DEFAULT 0;
CREATE TABLE boundaries (table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, position INTEGER NOT NULL,
                         value TEXT NOT NULL, PRIMARY KEY (table_id, position));
-- How many values have been handed out. The table may not be committed yet.
CREATE TABLE identities (table_id INTEGER PRIMARY KEY, used INTEGER NOT NULL);
ALTER TABLE columns ADD COLUMN has_initial INTEGER NOT NULL DEFAULT 0;
ALTER TABLE columns ADD COLUMN initial TEXT NOT NULL DEFAULT '';
ALTER TABLE columns ADD COLUMN default_text TEXT NOT NULL DEFAULT '';
ALTER TABLE columns ADD COLUMN default_name TEXT NOT NULL DEFAULT '';
-- 1 for a primary key, and 2 for a unique one.
ALTER TABLE key_columns ADD COLUMN kind INTEGER NOT NULL DEFAULT 0;
ALTER TABLE segments ADD COLUMN partition INTEGER NOT NULL DEFAULT 1;
-- One for each commit that deleted rows of a segment: a bit for each row, or the rows' 32-bit positions.
CREATE TABLE deleted_rows (segment_id INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
                           is_bitmap INTEGER NOT NULL, marks BLOB NOT NULL);
CREATE INDEX deleted_rows_by_segment ON deleted_rows (segment_id);
CREATE INDEX segments_by_removal ON segments (removed_by) WHERE removed_by IS NOT NULL;
)";

constexpr const char* format_4 = R"(
-- The database 0 is the server. The kind is principal, group, classifier or settings, and the record is JSON.
CREATE TABLE rules (database_id INTEGER NOT NULL, kind TEXT NOT NULL, id INTEGER NOT NULL, record TEXT NOT NULL,
                    PRIMARY KEY (database_id, kind, id));
INSERT INTO rules SELECT 0, 'principal', 1, json_object('id', 1, 'name', name, 'password_hash', password_hash, 'roles', json_array(16384))
  FROM logins;
DROP TABLE logins;
-- The line is that of the statement that committed last. A job is finished if it had nothing to run after that.
CREATE TABLE committed_jobs (job INTEGER PRIMARY KEY, login INTEGER NOT NULL, commits INTEGER NOT NULL, line INTEGER NOT NULL,
                             is_finished INTEGER NOT NULL, last_commit INTEGER NOT NULL);
CREATE INDEX committed_jobs_by_commit ON committed_jobs (last_commit);
-- An earlier segment's texts may have anything.
ALTER TABLE segment_columns ADD COLUMN text_traits INTEGER NOT NULL DEFAULT 15;
-- Whether an earlier job committed is not known.
ALTER TABLE warehouse ADD COLUMN first_remembered_job INTEGER NOT NULL DEFAULT 0;
UPDATE warehouse SET first_remembered_job = first_unreserved_job;
)";

/// No table changes. Rows may now lie in text partitions by an order that older releases do not know, so
/// they must not open the file.
constexpr const char* format_5 = "";

constexpr const char* format_6 = R"(
DROP INDEX segments_by_table;
DROP INDEX segments_by_removal;
DROP INDEX deleted_rows_by_segment;
ALTER TABLE segments RENAME TO earlier_segments;
ALTER TABLE deleted_rows RENAME TO earlier_deleted_rows;
-- Several tables may name one file, which stays until none does. A shared segment has runs, and the partition 0.
CREATE TABLE segments (
  id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, distribution INTEGER NOT NULL, name TEXT NOT NULL,
  bytes INTEGER NOT NULL, checksum INTEGER NOT NULL, row_count INTEGER NOT NULL,
  added_by INTEGER NOT NULL, removed_by INTEGER, partition INTEGER NOT NULL, runs BLOB, summaries BLOB, delta BLOB);
INSERT INTO segments SELECT *, NULL, NULL, NULL FROM earlier_segments;
CREATE INDEX segments_by_table ON segments (table_id);
CREATE INDEX segments_by_name ON segments (name, table_id);
CREATE INDEX segments_by_removal ON segments (removed_by) WHERE removed_by IS NOT NULL;
CREATE TABLE deleted_rows (segment_id INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
                           is_bitmap INTEGER NOT NULL, marks BLOB NOT NULL);
INSERT INTO deleted_rows SELECT * FROM earlier_deleted_rows;
CREATE INDEX deleted_rows_by_segment ON deleted_rows (segment_id);
CREATE TABLE sketches (table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, column_id INTEGER NOT NULL,
                       registers BLOB NOT NULL, PRIMARY KEY (table_id, column_id)) WITHOUT ROWID;
)";

void finish_format_6(sqlite::database& file) {
  pack_segment_columns(file);
  file.run_script("DROP TABLE segment_columns; DROP TABLE earlier_deleted_rows; DROP TABLE earlier_segments");
}

/// The rules also have the kinds key, credential, source and format now.
constexpr const char* format_7 = R"(
-- JSON, for an external table.
ALTER TABLE tables ADD COLUMN external TEXT NOT NULL DEFAULT '';
-- A store's log has the changes of only those tables that have a primary key.
ALTER TABLE warehouse RENAME TO earlier_warehouse;
CREATE TABLE warehouse (
  id TEXT NOT NULL, distributions INTEGER NOT NULL,
  default_distribution TEXT NOT NULL, default_storage TEXT NOT NULL, default_collation TEXT NOT NULL,
  last_commit INTEGER NOT NULL, last_object_id INTEGER NOT NULL, first_unreserved_job INTEGER NOT NULL,
  first_remembered_job INTEGER NOT NULL, only_row INTEGER PRIMARY KEY);
INSERT INTO warehouse SELECT *, 1 FROM earlier_warehouse;
DROP TABLE earlier_warehouse;
DROP INDEX deleted_rows_by_segment;
ALTER TABLE deleted_rows RENAME TO earlier_deleted_rows;
CREATE TABLE deleted_rows (segment_id INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
                           is_bitmap INTEGER NOT NULL, marks BLOB NOT NULL, entry INTEGER PRIMARY KEY);
INSERT INTO deleted_rows SELECT *, rowid FROM earlier_deleted_rows;
DROP TABLE earlier_deleted_rows;
CREATE INDEX deleted_rows_by_segment ON deleted_rows (segment_id);
-- Files in a store that no table has had since that record of its log. They stay while it can be gone back to.
CREATE TABLE retired_segments (name TEXT PRIMARY KEY, bytes INTEGER NOT NULL, record INTEGER NOT NULL) WITHOUT ROWID;
)";

constexpr const char* format_8 = R"(
-- JSON: its masks, its disabled indexes, and the materialized view that it stores.
ALTER TABLE tables ADD COLUMN traits TEXT NOT NULL DEFAULT '{}';
CREATE TABLE view_parts (entry INTEGER PRIMARY KEY, table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
                         id INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX view_parts_by_table ON view_parts (table_id, id);
)";

struct format_step {
  const char* script;
  /// What SQL cannot do.
  void (*finish)(sqlite::database&) = nullptr;
};

constexpr std::array<format_step, catalog_format_version> steps{{{format_1},
                                                                 {format_2},
                                                                 {format_3},
                                                                 {format_4},
                                                                 {format_5},
                                                                 {format_6, finish_format_6},
                                                                 {format_7},
                                                                 {format_8}}};

}  // namespace

bool has_catalog(sqlite::database& file) {
  if (file.integer("SELECT count(*) FROM sqlite_schema") == 0) return false;
  if (file.integer("PRAGMA application_id") != application_id) {
    fail(errc::bad_data_folder,
         "The data folder's catalog.db is not one of sixty's. Name another folder with --data.");
  }
  if (const auto version = file.integer("PRAGMA user_version"); version > catalog_format_version) {
    fail(
        errc::bad_data_folder,
        "The catalog has format version {}, and this sixty reads version {}. A newer sixty made it: upgrade, "
        "or name another folder with --data. Nothing was changed.",
        version, catalog_format_version);
  }
  return true;
}

void migrate_catalog(sqlite::database& file) {
  for (auto version = file.integer("PRAGMA user_version"); version < catalog_format_version; ++version) {
    const auto [script, finish] = steps.at(version);
    file.run_script(script);
    if (finish != nullptr) finish(file);
    file.run_script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, version + 1)
            .c_str());
  }
}

}  // namespace sixty
