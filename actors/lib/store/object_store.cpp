#include "actors/lib/store/object_store.hpp"

#include <algorithm>

#include "actors/lib/store/folder_store.hpp"
#include "actors/lib/store/http_store.hpp"
#include "actors/lib/store/read_ahead.hpp"

namespace sixty::storage {

std::vector<stored_object> object_store::list(const std::string& start, std::size_t enough) {
  auto found = list_unsorted(start, enough);
  std::ranges::sort(found, {}, &stored_object::key);
  return found;
}

std::shared_ptr<object_store> open_store(store_ptr address, cancellation cancelled) {
  if (address->kind == store_kind::folder) return open_folder_store(std::move(address));
  return (address->kind == store_kind::azure ? open_azure_store : open_s3_store)(std::move(address),
                                                                                 std::move(cancelled));
}

store_ptr private_folder(const store_path& folder) {
  store_address address = *folder.store;
  const std::string start = folder.key.empty() || folder.key.ends_with('/') ? folder.key : folder.key + "/";
  address.prefix += start;
  address.shown += start;
  address.is_private = true;
  return std::make_shared<const store_address>(std::move(address));
}

const store_ptr& local_files() {
  static const store_ptr everything = std::make_shared<const store_address>();
  return everything;
}

void copy_to(object_writer& to, const os::readable_ptr& from) {
  read_through(from, [&](std::string_view bytes) { to.write(bytes); });
}

}  // namespace sixty::storage
