#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/plan/stored_files.hpp"

namespace sixty::storage {

/// Which of the server's files, and which hosts, a statement may reach. It never gets the server's own
/// variables, and so has only the credential that it names.
struct import_rules {
  std::vector<fs::path> folders;
  /// Each start of a URL stands for a folder or for the start of another URL, which may be used too.
  std::map<std::string, std::string> url_prefixes;
  /// As schemes and hosts: those beyond Azure's and Amazon's.
  std::vector<std::string> hosts;
  bool lends_managed_identity = false;
  std::chrono::milliseconds timeout{store_address().patience_ms};
  /// For the data folder's owner.
  bool allows_any_folder = false;

  /// What a location stands for, wildcards and all. Throws for a host that may not be reached. A path on the
  /// server still has to be `confined`.
  store_path locate(const std::string& location, const std::optional<written_credential>& credential) const;
  /// The folder that a relative ERRORFILE is in: the container, the folder that the location's prefix stands
  /// for, or else the location's own.
  store_path container_of(const std::string& location,
                          const std::optional<written_credential>& credential) const;
  /// Throws unless the path, with its links resolved, is in one of the folders. Gives it resolved.
  fs::path confined(const fs::path& path) const;
};

}  // namespace sixty::storage
