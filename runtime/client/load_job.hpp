#pragma once

#include "runtime/client/door_feed.hpp"

namespace sixty {

struct load_outcome {
  /// As the catalog spells it.
  std::string table;
  load_totals totals;
  /// What the warehouse said of it, such as the table's skew.
  std::vector<std::string> messages;
};

/// `text::infer_table`, for that session's warehouse.
std::string infer_table(connection& session, text::load_files& files);

/// Loads files through a loader actor in this process, and commits them. Throws if the load fails.
/// `watch` is given the rows so far about ten times a second, and cancels the load by returning false.
load_outcome run_load(connection& session, begin_load wanted, text::load_files files,
                      const std::function<bool(std::uint64_t)>& watch);

}  // namespace sixty
