#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"

// What a load is asked to do.
namespace sixty {

enum class load_mode : std::uint8_t { append, reload, upsert };
constexpr load_mode last_value(load_mode /*tag*/) { return load_mode::upsert; }

/// The client hears `load_grant`, runs a loader, and ends with `finish_load`.
struct begin_load {
  std::string table;
  std::string command;
  load_mode mode = load_mode::append;
  /// If not empty, the load is applied once however often it is repeated.
  std::string id;
  /// If not empty, what follows the name in a CREATE TABLE, which is committed with the rows.
  std::string new_table;
  /// The columns by which an upsert matches rows.
  std::vector<std::string> key;
  SIXTY_FIELDS(table, command, mode, id, new_table, key)
};

}  // namespace sixty
