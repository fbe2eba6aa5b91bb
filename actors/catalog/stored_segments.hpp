#pragma once

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty {

void insert_segment(sqlite::database& file, object_id table, const segment& added, std::uint64_t commit);
void insert_marks(sqlite::database& file, const std::string& segment_name, const row_marks& marks);
/// Those of every table, but for deltas, which have none.
std::vector<segment_file> read_segment_files(sqlite::database& file);
void read_segments(sqlite::database& file, table_version& table);

}  // namespace sixty
