#pragma once

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty {

void insert_segment(sqlite::database& file, object_id table, const segment& added, std::uint64_t commit);
void insert_marks(sqlite::database& file, object_id table, const std::string& segment_name,
                  const row_marks& marks);
void update_runs(sqlite::database& file, object_id table, const segment& shared);
/// Those that differ. `before` is null for a new table.
void write_sketches(sqlite::database& file, const table_version* before, const table_version& after);

/// Those of every table, each once, but for deltas, which have none. The catalog may have any format.
std::vector<segment_file> read_segment_files(sqlite::database& file);
/// With the table's sketches.
void read_segments(sqlite::database& file, table_version& table);

/// For the step to format 6: packs what `segment_columns` has into the segments' own rows.
void pack_segment_columns(sqlite::database& file);

}  // namespace sixty
