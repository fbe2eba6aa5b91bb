#pragma once

#include "actors/host/services.hpp"
#include "messages/catalog/snapshot.hpp"
#include "runtime/topology/backup_folder.hpp"
#include "runtime/topology/data_folder.hpp"

// Taking a backup: copies of the catalog and the history, and the segments that it lists.
namespace sixty {

/// Nothing is touched until it begins.
std::shared_ptr<backup_writer> open_backup(const data_folder& from, const backup_request& wanted);
/// Each file that a table has, once.
std::vector<segment_file> files_of(const snapshot& view);
std::vector<std::string> catalog_faults(const fs::path& catalog);

}  // namespace sixty
