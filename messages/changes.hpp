#pragma once

#include <string>
#include <variant>
#include <vector>

#include "messages/schema.hpp"
#include "messages/segment.hpp"
#include "messages/statistics.hpp"

// What a commit can do. Objects are named by id, so a change bound against an older snapshot fails
// rather than reach another object of the same name.
namespace sixty::change {

struct create_schema {
  object_id database_id = 0;
  std::string name;
};

struct drop_schema {
  object_id id = 0;
};

/// The catalog assigns the table's id.
struct create_table {
  table_definition definition;
  std::vector<segment> segments;
};

struct drop_table {
  object_id id = 0;
};

struct add_segments {
  object_id table_id = 0;
  std::vector<segment> segments;
};

struct truncate_table {
  object_id id = 0;
};

/// Fails if a load with this id has been applied to the table, which is the commit's new one if its id is 0.
struct record_load {
  object_id table_id = 0;
  std::string id;
};

struct rename_table {
  object_id id = 0;
  std::string name;
};

struct create_index {
  object_id table_id = 0;
  index_definition index;
};

struct drop_index {
  object_id table_id = 0;
  std::string name;
};

struct set_statistics {
  object_id table_id = 0;
  named_statistics measured;
  bool is_new = false;
};

struct drop_statistics {
  object_id table_id = 0;
  std::string name;
};

struct create_view {
  object_id schema_id = 0;
  std::string name;
  std::string text;
};

struct rename_view {
  object_id id = 0;
  std::string name;
};

struct drop_view {
  object_id id = 0;
};

struct create_database {
  std::string name;
  std::string collation_name;
};

/// With all that it holds.
struct drop_database {
  object_id id = 0;
};

struct set_password {
  std::string login;
  std::string password;
};

using any = std::variant<create_schema, drop_schema, create_table, drop_table, add_segments, truncate_table,
                         record_load, rename_table, create_index, drop_index, set_statistics, drop_statistics,
                         create_view, rename_view, drop_view, create_database, drop_database, set_password>;

}  // namespace sixty::change
