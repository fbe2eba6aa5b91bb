#pragma once

#include <functional>

#include "actors/loader/loader.hpp"
#include "runtime/client/connection.hpp"

namespace sixty {

struct load_outcome {
  /// As the catalog spells it.
  std::string table;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

/// Loads files through a loader actor in this process, and commits them. Throws if the load fails.
/// `watch` is called about ten times a second, and cancels the load by returning false.
load_outcome run_load(connection& session, const std::string& table, std::vector<std::string> files,
                      load_options options, const std::function<bool(const load_meter&)>& watch);

}  // namespace sixty
