#include "runtime/topology/warehouse_store.hpp"

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/store_variables.hpp"
#include "actors/lib/store/transfers.hpp"
#include "messages/base/error.hpp"
#include "runtime/tds/transport.hpp"

namespace sixty {
namespace {

/// The keys that a store holds, and how each is made. A compute host needs only the first.
std::vector<std::pair<std::string, std::function<void(const fs::path&)>>> key_makers(
    const data_folder& folder) {
  return {{"cluster.key", read_or_make_keys},
          {"control.key", read_or_make_keys},
          {"service.key", [&](const fs::path& /*path*/) { folder.service_key(); }},
          {"tds.pem", tds::tls_identity::generate}};
}

}  // namespace

store_handle open_warehouse_store(const std::string& url) {
  return storage::open_store(storage::private_folder(storage::locate_by_variables(url)));
}

store_handle store_for(const data_folder& folder, const std::string& configured_url) {
  const std::string remembered = folder.store_url();
  const std::string url = configured_url.empty() ? remembered
                          : configured_url.starts_with("../")
                              ? (folder.root() / configured_url).lexically_normal().string()
                              : configured_url;
  if (url.empty()) return nullptr;
  store_handle store = open_warehouse_store(url);
  if (url == remembered) {
    if (!store->find("probe") && store->list("fences/", 1).empty() && fs::exists(folder.catalog())) {
      fail(errc::bad_data_folder,
           "{} had this folder's warehouse, and is empty now. Check that it is mounted. To make a new "
           "warehouse there, use a new data folder.",
           url);
    }
    return store;
  }
  if (remembered.empty() && fs::exists(folder.catalog())) {
    fail(errc::bad_data_folder,
         "{0} has a warehouse of its own, which store.url would hide. Put it in the store with `sixty move "
         "{1} --data {0}`, or use an empty folder.",
         folder.root().string(), url);
  }
  // So that a store which cannot be reached is not remembered.
  const bool has_warehouse = store->get("leader") || !store->list("fences/", 1).empty();
  if (!has_warehouse && remembered.empty() && !folder.store_owner().empty()) {
    fail(errc::bad_data_folder,
         "{} has segments of its own, and {} has no warehouse. Move the warehouse there first, or leave "
         "store.url empty.",
         folder.root().string(), url);
  }
  folder.remember_store(url);
  return store;
}

void check_conditional_puts(storage::object_store& store) {
  store.put_if_absent("probe", os::random_token(12));
  if (store.put_if_absent("probe", os::random_token(12))) {
    fail(errc::store_refused,
         "{} replaces an object when it is told not to, so it cannot hold a warehouse. Use a store that has "
         "conditional puts.",
         store.name_of(""));
  }
}

void give_keys(const data_folder& folder, storage::object_store& store) {
  for (const auto& [name, make] : key_makers(folder)) {
    if (fs::exists(folder.root() / name)) store.put("keys/" + name, os::read_file(folder.root() / name));
  }
}

void share_keys(const data_folder& folder, storage::object_store& store, bool is_control) {
  const auto makers = key_makers(folder);
  storage::for_each_at_once(is_control ? makers.size() : 1, [&](std::size_t each) {
    const auto& [name, make] = makers[each];
    const fs::path path = folder.root() / name;
    auto shared = store.get("keys/" + name);
    if (!shared) {
      if (!fs::exists(path)) make(path);
      store.put_if_absent("keys/" + name, os::read_file(path));
      shared = store.get("keys/" + name);
    }
    if (!fs::exists(path) || os::read_file(path) != shared) os::replace_file(path, shared.value());
  });
}

}  // namespace sixty
