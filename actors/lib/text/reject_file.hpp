#pragma once

#include "actors/lib/store/object_store.hpp"
#include "actors/lib/text/file_format.hpp"

namespace sixty::text {

/// Rejected rows as CSV, in the table's order and after four columns that say where each came from and what
/// is wrong with it. The file is made for the first of them.
class reject_file {
 public:
  reject_file(reject_policy policy, const std::vector<column_definition>& columns);

  void add(const std::string& source, const std::vector<bad_row>& rows);
  /// A load must not commit while the only copy of its rejects could still be lost. Those for a
  /// store wait in a temporary file until then.
  void sync(const storage::cancellation& cancelled) const;

 private:
  void append(std::optional<os::file>& to, const fs::path& path, std::string_view start,
              std::string_view text) const;

  reject_policy policy_;
  std::string header_;
  std::optional<os::file> rows_;
  std::optional<os::file> reasons_;
};

/// The format of such a file, which flags do not change. Nothing for any other.
std::optional<file_format> format_of_rejects(std::string_view sample, bool is_whole_file,
                                             const std::vector<column_definition>& columns);

}  // namespace sixty::text
