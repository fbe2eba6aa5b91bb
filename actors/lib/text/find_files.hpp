#pragma once

#include <string>
#include <vector>

namespace sixty::text {

enum class folder_search : bool { top_level, recursive };

/// The files that a path stands for, in order of their names: itself, those that its wildcards match, or
/// those in a folder. Names that start with . or _, and files of rejected rows, are passed over unless they
/// are given whole. Throws if there are none.
std::vector<std::string> find_files(const std::string& path, folder_search how);

inline constexpr std::string_view rejects_suffix = ".rejects.csv";

}  // namespace sixty::text
