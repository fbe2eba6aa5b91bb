#pragma once

#include <string>
#include <vector>

#include "actors/lib/text/delta_log.hpp"

namespace sixty::text {

inline constexpr std::string_view hudi_folder_name = ".hoodie";

/// A table in Delta Lake's, Iceberg's or Hudi's format keeps files that are no longer part of it. This leaves
/// out those of Delta tables, by their logs. It throws for the other two formats, and for a Delta table whose
/// rows are not just those of its files.
std::vector<std::string> without_outdated_files(std::vector<std::string> paths, file_tree& tree);
/// For a load of which that has left nothing.
[[noreturn]] void fail_all_outdated(const std::string& first);

}  // namespace sixty::text
