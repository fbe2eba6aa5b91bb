#pragma once

#include "actors/lib/store/object_store.hpp"
#include "runtime/topology/data_folder.hpp"

// The store at `store.url`, as a whole. docs/storage.md shows its layout.
namespace sixty {

using store_handle = std::shared_ptr<storage::object_store>;

/// With this process's variables.
store_handle open_warehouse_store(const std::string& url);
/// The topology's, or else the one that the folder remembers. Null if there is none. Throws if the folder has
/// a warehouse of its own.
store_handle store_for(const data_folder& folder, const std::string& configured_url);

/// Throws unless the store can refuse to replace an object, which is all that keeps two control nodes apart.
void check_conditional_puts(storage::object_store& store);
/// Gives the store the folder's keys, in place of any that it has.
void give_keys(const data_folder& folder, storage::object_store& store);
/// Gives the folder the store's keys. The store takes the folder's, or new ones, where it has none.
void share_keys(const data_folder& folder, storage::object_store& store, bool is_control);

}  // namespace sixty
