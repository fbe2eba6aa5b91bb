#pragma once

#include "actors/lib/segment/schema_tree.hpp"
#include "messages/plan/external_files.hpp"
#include "messages/plan/text_format.hpp"

namespace sixty::lake {

/// Where each of an external table's columns is in one of its Parquet files, or in the names of its folders.
text_format match_columns(const scanned_files& table, const std::string& file,
                          const std::vector<parquet::schema_node>& stored);

}  // namespace sixty::lake
