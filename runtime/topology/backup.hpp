#pragma once

#include "actors/host/services.hpp"
#include "runtime/topology/backup_folder.hpp"
#include "runtime/topology/data_folder.hpp"

// Taking and restoring a backup: copies of the catalog and the history, and the segments that it lists.
namespace sixty {

/// Nothing is touched until it begins.
std::shared_ptr<backup_writer> open_backup(const data_folder& from, const backup_request& wanted);
/// Into a folder that has no warehouse, and that the caller has locked. Gives the number of segments, each of
/// which has been checked.
std::size_t restore_backup(const backup_folder& from, const stored_backup& chosen, const data_folder& to);
std::vector<std::string> catalog_faults(const fs::path& catalog);

/// Throws for a backup, and for a folder that is half restored.
void check_is_no_backup(const data_folder& folder);

}  // namespace sixty
