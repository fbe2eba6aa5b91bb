#pragma once

#include "runtime/topology/backup_folder.hpp"
#include "runtime/topology/warehouse_store.hpp"

// Copying a whole warehouse out of a backup, out of a store, and into a store. The caller has locked the data
// folder. Each gives the number of segments, all of which have been checked.
namespace sixty {

/// These two fill a folder that has no warehouse.
std::size_t restore_backup(const backup_folder& from, const stored_backup& chosen, const data_folder& to);
/// As of `time`, which it sets to that of the last commit by then. The store is only read.
std::size_t restore_from_store(const store_handle& from, std::int64_t& time, const data_folder& to);
/// The folder's own segments stay, unused.
std::size_t move_to_store(const data_folder& from, const std::string& url);

/// Throws for a backup, and for a folder that is half restored.
void check_is_no_backup(const data_folder& folder);

}  // namespace sixty
