#pragma once

#include <memory>

#include "messages/catalog/snapshot.hpp"

// Changing a table's segments, so that its row count and statistics stay their totals.
namespace sixty::schema {

/// For one that has been in a table before, and so has no sketches.
void add_segment(table_version& table, segment_ptr added);
void add_written(table_version& table, const segment& written);
/// Nothing, if the table has no such column.
void merge_sketch(table_version& table, std::int32_t column_id, const distinct_sketch& sketch);
/// Values cannot be taken out of a sketch, so the table keeps its own unless it is left empty.
void set_segments(table_version& table, segment_list all);

}  // namespace sixty::schema
