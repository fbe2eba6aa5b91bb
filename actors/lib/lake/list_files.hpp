#pragma once

#include "actors/lib/store/import_rules.hpp"
#include "actors/lib/text/find_files.hpp"
#include "messages/plan/load_options.hpp"

namespace sixty::lake {

/// The current files of a location, with its subfolders'. Throws for one that the rules forbid.
text::found_files list_files(const store_path& location, const storage::import_rules& rules,
                             const storage::cancellation& cancelled);

/// What the names of a request's files of rejected rows start with, under that folder.
store_path stem_of_rejects(const store_path& folder, const storage::import_rules& rules, std::uint64_t job);
/// Has the rows go to the files with that stem and that ending.
void name_rejects(reject_policy& policy, const store_path& stem, const std::string& ending);

/// With a slash between, unless the folder is a store's top.
store_path path_under(const store_path& folder, std::string_view name);

}  // namespace sixty::lake
