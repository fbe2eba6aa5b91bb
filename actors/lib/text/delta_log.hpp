#pragma once

#include <set>

#include "actors/lib/text/file_tree.hpp"

namespace sixty::text {

inline constexpr std::string_view delta_log_name = "_delta_log";

/// The files of the latest version of the Delta table in that folder. Throws if the log or a file is missing,
/// or if the table uses a feature by which its rows are not just those that the files and their folders show.
std::set<fs::path> files_of_delta_table(const fs::path& folder, file_tree& tree);

}  // namespace sixty::text
