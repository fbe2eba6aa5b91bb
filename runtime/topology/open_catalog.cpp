#include "runtime/topology/open_catalog.hpp"

#include "actors/lib/os/log.hpp"
#include "actors/lib/store/segment_place.hpp"
#include "messages/base/words.hpp"
#include "messages/catalog/workload.hpp"
#include "runtime/topology/restore.hpp"

namespace sixty {

std::unique_ptr<catalog_store> open_catalog(process_layout& layout, storage::commit_log* log) {
  const data_folder& folder = layout.folder;
  topology& plan = layout.options.plan;
  check_is_no_backup(folder);
  auto catalog = std::make_unique<catalog_store>(folder.catalog());
  const bool is_new = catalog->is_new();
  if (is_new) {
    // A sweep would take them for garbage.
    if (layout.store && !layout.store->list(std::string(storage::segments_folder), 1).empty()) {
      fail(errc::bad_data_folder,
           "{} has segments but no catalog. If `sixty move` did not finish, run it again. Otherwise use "
           "another store.",
           layout.store->name_of(""));
    }
    if (!layout.store && !folder.store_owner().empty()) {
      fail(errc::bad_data_folder,
           "{} has a store but no catalog. Put catalog.db back, or use another folder.",
           folder.root().string());
    }
    catalog->create(plan.shape.distributions, plan.defaults, layout.options.first_password());
  }
  plan.adopt(catalog->latest()->distributions, catalog->latest()->defaults);
  if (log != nullptr) {
    catalog->keep_in(layout.store, *log,
                     layout.options.is_embedded ? std::nullopt : std::optional(plan.retention), !is_new);
    return catalog;
  }
  // Rows loaded here would be committed, and then be missing on the hosts that should have them.
  const cluster_shape one_node{1, plan.shape.distributions};
  if (!layout.is_on_hosts() && folder.is_one_host_of_many() &&
      !folder.absent_among(one_node.distributions_of(1)).empty()) {
    fail(errc::bad_data_folder,
         "{} belongs to a cluster, whose rows are on other hosts. Start the cluster first.",
         folder.root().string());
  }
  return catalog;
}

std::uint32_t nodes_at_start(const process_layout& layout, const snapshot& view) {
  const std::uint32_t configured = layout.plan().shape.nodes;
  const std::uint32_t nodes = warehouse_scale::in_force(view.server->settings, configured).nodes;
  if (nodes != configured && !layout.options.is_embedded) {
    os::log(os::log_level::info, layout.name, 0,
            fmt::format("Starting with {}, as it was last scaled. `sixty scale` changes that.",
                        counted(nodes, "compute node")));
  }
  return nodes;
}

}  // namespace sixty
