#include "actors/catalog/catalog_copy.hpp"

#include <fcntl.h>

namespace sixty {

void clear_database(const fs::path& path) {
  for (const char* ending : {"", "-wal", "-shm", "-journal"}) fs::remove(path.string() + ending);
}

void catalog_copy::replace(std::string_view whole) {
  file_.reset();
  clear_database(path_);
  os::file(path_, O_WRONLY | O_CREAT).write(whole);
  file_.emplace(path_).run_script("PRAGMA synchronous = OFF");
}

void catalog_copy::apply(std::string_view changes) { file_.value().apply(changes); }

}  // namespace sixty
