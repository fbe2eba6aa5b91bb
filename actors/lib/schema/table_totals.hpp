#pragma once

#include <memory>

#include "messages/catalog/snapshot.hpp"

// Changing a table's segments, so that its row count and statistics stay their totals.
namespace sixty::schema {

void add_segment(table_version& table, std::shared_ptr<const segment> added);
void set_segments(table_version& table, segment_list all);

}  // namespace sixty::schema
