#pragma once

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/catalog/rule_edits.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/catalog/statistics.hpp"

// What a commit can do. Objects are named by id, so a change bound against an older snapshot fails
// rather than reach another object of the same name.
namespace sixty::change {

struct create_schema {
  object_id database_id = 0;
  std::string name;
  object_id id = 0;
  SIXTY_FIELDS(database_id, name, id)
};

struct drop_schema {
  object_id id = 0;
  SIXTY_FIELDS(id)
};

struct create_table {
  table_definition definition;
  SIXTY_FIELDS(definition)
};

struct drop_table {
  object_id id = 0;
  SIXTY_FIELDS(id)
};

struct add_segments {
  object_id table_id = 0;
  std::vector<segment> segments;
  SIXTY_FIELDS(table_id, segments)
};

/// Segments are named by their files' names, which deltas have too.
struct delete_rows {
  object_id table_id = 0;
  std::map<std::string, row_marks> marks;
  SIXTY_FIELDS(table_id, marks)
};

/// Fails unless the table's revision, and the live rows that each segment loses, are those that were read.
struct remove_segments {
  object_id table_id = 0;
  std::uint64_t revision = 0;
  std::map<std::string, std::uint64_t> live_rows;
  /// A shared segment loses only its rows of these, unless there are none.
  std::set<std::uint32_t> partitions;
  SIXTY_FIELDS(table_id, revision, live_rows, partitions)
};

/// SWITCH. Those segments' rows of the partition `leaves` go into the partition `enters`.
struct move_segments {
  object_id from = 0;
  object_id to = 0;
  std::set<std::string> names;
  std::uint32_t leaves = 1;
  std::uint32_t enters = 1;
  SIXTY_FIELDS(from, to, names, leaves, enters)
};

/// Gives the table with this definition's id that definition. Its name and schema stay.
struct alter_table {
  table_definition definition;
  /// The partitions from this one on have `shift` added to their numbers.
  std::uint32_t first_shifted = 0;
  std::int32_t shift = 0;
  SIXTY_FIELDS(definition, first_shifted, shift)
};

struct restart_identity {
  object_id table_id = 0;
  /// A temporary id, under which the catalog counts the values that are given until this commits.
  object_id counter = 0;
  /// Set by the catalog, from that count.
  std::uint64_t used = 0;
  /// For DBCC CHECKIDENT, which gives `used` itself.
  bool is_reseed = false;
  SIXTY_FIELDS(table_id, counter, used, is_reseed)
};

/// Of a table or a view.
struct transfer_object {
  object_id id = 0;
  object_id schema_id = 0;
  SIXTY_FIELDS(id, schema_id)
};

struct truncate_table {
  object_id id = 0;
  SIXTY_FIELDS(id)
};

/// Fails if a load with this id has been applied to the table.
struct record_load {
  object_id table_id = 0;
  std::string id;
  SIXTY_FIELDS(table_id, id)
};

struct rename_table {
  object_id id = 0;
  std::string name;
  SIXTY_FIELDS(id, name)
};

struct set_statistics {
  object_id table_id = 0;
  named_statistics measured;
  bool is_new = false;
  SIXTY_FIELDS(table_id, measured, is_new)
};

struct drop_statistics {
  object_id table_id = 0;
  std::string name;
  SIXTY_FIELDS(table_id, name)
};

struct create_view {
  object_id schema_id = 0;
  std::string name;
  std::string text;
  std::string type;
  object_id id = 0;
  SIXTY_FIELDS(schema_id, name, text, type, id)
};

struct alter_view {
  object_id id = 0;
  std::string text;
  SIXTY_FIELDS(id, text)
};

struct rename_view {
  object_id id = 0;
  std::string name;
  SIXTY_FIELDS(id, name)
};

struct drop_view {
  object_id id = 0;
  SIXTY_FIELDS(id)
};

/// Of a materialized view's storage. A part that goes takes its segments with it, and may have gone already.
struct replace_parts {
  object_id table_id = 0;
  std::vector<std::int64_t> dropped;
  std::optional<view_part> added;
  SIXTY_FIELDS(table_id, dropped, added)
};

struct create_database {
  std::string name;
  std::string collation_name;
  object_id id = 0;
  /// Its dbo's.
  object_id schema_id = 0;
  SIXTY_FIELDS(name, collation_name, id, schema_id)
};

/// With all that it holds.
struct drop_database {
  object_id id = 0;
  SIXTY_FIELDS(id)
};

struct alter_rules {
  /// 0 for the server's.
  object_id database_id = 0;
  rule_edit::any edit;
  SIXTY_FIELDS(database_id, edit)
};

using any =
    std::variant<create_schema, drop_schema, create_table, drop_table, add_segments, delete_rows,
                 remove_segments, move_segments, alter_table, restart_identity, transfer_object, alter_view,
                 truncate_table, record_load, rename_table, set_statistics, drop_statistics, create_view,
                 rename_view, drop_view, replace_parts, create_database, drop_database, alter_rules>;

/// The table that it alters, or 0. For a move, the one that the segments leave.
object_id table_of(const any& made);

}  // namespace sixty::change

namespace sixty {
using change_list = std::vector<change::any>;
}  // namespace sixty
