#pragma once

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty {

void insert_statistics(sqlite::database& file, object_id table, const named_statistics& made);
void delete_statistics(sqlite::database& file, object_id table, const std::string& name);
void read_statistics(sqlite::database& file, table_version& table);

}  // namespace sixty
