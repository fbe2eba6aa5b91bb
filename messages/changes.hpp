#pragma once

#include <string>
#include <variant>
#include <vector>

#include "messages/schema.hpp"
#include "messages/segment.hpp"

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
};

struct drop_table {
  object_id id = 0;
};

struct add_segments {
  object_id table_id = 0;
  std::vector<segment> segments;
};

struct set_password {
  std::string login;
  std::string password;
};

using any = std::variant<create_schema, drop_schema, create_table, drop_table, add_segments, set_password>;

}  // namespace sixty::change
