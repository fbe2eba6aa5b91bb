#include "actors/lib/sql/optimizer/folder_pruning.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/simplify_conditions.hpp"
#include "actors/lib/text/folder_values.hpp"

namespace sixty::sql::optimizer {
namespace {

/// The ids of the columns by which the file is ruled out, or none if it is not.
std::set<std::int32_t> reasons_against(const std::string& file, const op::scan& scan,
                                       const std::vector<scalar>& conditions) {
  const auto& columns = scan.table->definition.columns;
  std::map<column_id, std::pair<std::int32_t, scalar>> known;
  for (const auto& [position, given] : text::folder_values_for(file, columns)) {
    if (auto read = text::value_of(given, columns[position])) {
      known[scan.columns[position]] = {columns[position].id,
                                       make_constant(std::move(*read), columns[position].type)};
    }
  }
  for (const scalar& condition : known.empty() ? std::span<const scalar>() : conditions) {
    std::set<std::int32_t> used;
    scalar filled = with_columns_replaced(condition, [&](const scalar& column) -> std::optional<scalar> {
      if (!known.contains(column.column)) return std::nullopt;
      used.insert(known.at(column.column).first);
      scalar constant = known.at(column.column).second;
      // The reference may have a collation of its own.
      constant.type.rules = column.type.rules;
      return constant;
    });
    if (!used.empty() && std::ranges::any_of(simplify_conditions({folded(std::move(filled))}), never_holds))
      return used;
  }
  return {};
}

}  // namespace

chosen_files files_to_read(const op::scan& scan, const std::vector<scalar>& conditions) {
  if (!scan.table->files) return {};
  const external_listing& listing = *scan.table->files;
  if (listing.reads_all_folders || conditions.empty()) return {listing.files};
  chosen_files chosen;
  std::set<std::int32_t> pruned_by;
  std::optional<std::string> folder;
  std::set<std::int32_t> reasons;
  for (const file_piece& each : listing.files) {
    const std::string own = each.object.key.substr(0, each.object.key.rfind('/') + 1);
    if (std::exchange(folder, own) != own) reasons = reasons_against(each.name(), scan, conditions);
    pruned_by.insert(reasons.begin(), reasons.end());
    if (reasons.empty()) chosen.files.push_back(each);
  }
  // An empty file would show nothing.
  const auto has_bytes = [](const file_piece& each) { return each.end > 0; };
  if (const auto witness = std::ranges::find_if(listing.files, has_bytes);
      witness != listing.files.end() && std::ranges::none_of(chosen.files, has_bytes)) {
    chosen.files.push_back(*witness);
  }
  chosen.pruned_by = {pruned_by.begin(), pruned_by.end()};
  return chosen;
}

}  // namespace sixty::sql::optimizer
