#pragma once

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty {

/// What is stored for a database, or with the id 0 for the server, over what is built in.
rules_ptr read_rules(sqlite::database& file, object_id database, const rules_ptr& built_in);
/// Writes only what differs.
void write_rules(sqlite::database& file, const snapshot& before, const snapshot& after);

}  // namespace sixty
