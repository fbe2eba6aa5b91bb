#pragma once

#include <cstdint>
#include <memory>

#include "actors/catalog/catalog_store.hpp"
#include "runtime/topology/process_layout.hpp"

namespace sixty {

/// Opens the folder's catalog, or makes its first. The layout's plan adopts the settings that the catalog
/// fixes. With a store, `log` is that one's, and has been taken over.
std::unique_ptr<catalog_store> open_catalog(process_layout& layout, storage::commit_log* log);

/// How many compute nodes to start with. It logs why, if that is not what the topology says.
std::uint32_t nodes_at_start(const process_layout& layout, const snapshot& view);

}  // namespace sixty
