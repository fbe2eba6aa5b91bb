#pragma once

#include <optional>

#include "actors/lib/sqlite/sqlite.hpp"
#include "actors/lib/store/commit_log.hpp"

namespace sixty {

/// A catalog's file that is built from a store's log. It is not synced, since it can be built again.
class catalog_copy : public storage::log_state {
 public:
  explicit catalog_copy(fs::path path) : path_(std::move(path)) {}

  void replace(std::string_view whole) override;
  void apply(std::string_view changes) override;

 private:
  fs::path path_;
  std::optional<sqlite::database> file_;
};

/// Deletes a database with its logs, since one that is left would be applied to the next of that name.
void clear_database(const fs::path& path);

}  // namespace sixty
