#include "actors/lib/lake/match_columns.hpp"

#include <algorithm>

#include "actors/lib/text/folder_values.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/names.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::lake {
namespace {

/// Of two names that differ only in case, the one that is spelt the same.
std::int32_t field_named(const std::string& name, const std::vector<parquet::schema_node>& stored) {
  auto found = std::ranges::find(stored, name, [](const auto& each) { return each.element->name; });
  if (found == stored.end())
    found = std::ranges::find_if(
        stored, [&](const auto& each) { return same_name(trim(each.element->name), trim(name)); });
  return found == stored.end() ? column_source::absent : static_cast<std::int32_t>(found - stored.begin());
}

}  // namespace

text_format match_columns(const scanned_files& table, const std::string& file,
                          const std::vector<parquet::schema_node>& stored) {
  const auto in_folders = text::folder_values_for(file, table.columns);
  text_format format{.field_count = static_cast<std::uint32_t>(stored.size()),
                     .values = {date_order::ymd, decimal_mark::point, loader_rules::copy_into}};
  std::vector<std::string> lacking;
  std::size_t found = 0;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const std::int32_t field = format.sources.emplace_back(field_named(table.columns[i].name, stored)).field;
    found += field == column_source::absent ? 0 : 1;
    if (field == column_source::absent && !in_folders.contains(i)) lacking.push_back(table.columns[i].name);
  }
  // Names decide if they can. PolyBase goes by position, and a table with no TYPE takes a lacking column for
  // NULL.
  if (!lacking.empty() && !table.is_hadoop && found == 0) {
    fail(errc::bad_file,
         "It has none of the table's columns, such as {}. Rename them, or give the data source TYPE = HADOOP "
         "to take them by position.",
         quoted_excerpt(lacking[0]));
  }
  if (!lacking.empty() && table.is_hadoop) {
    const bool has_all = stored.size() == table.columns.size();
    if (!has_all && stored.size() + in_folders.size() != table.columns.size()) {
      fail(errc::bad_file,
           "It has {}, and the table has {}. They cannot go by name either, since it has no column {}.",
           counted(stored.size(), "column"), table.columns.size(), quoted_excerpt(lacking[0]));
    }
    for (std::int32_t i = 0, next = 0; std::cmp_less(i, table.columns.size()); ++i) {
      format.sources[i].field = has_all || !in_folders.contains(i) ? next++ : column_source::absent;
    }
  }
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (format.sources[i].field != column_source::absent) continue;
    if (in_folders.contains(i)) {
      text::check_suits(in_folders.at(i), table.columns[i]);
      format.sources[i].fallback = in_folders.at(i).spelt;
    } else if (!table.columns[i].nullable) {
      fail(errc::bad_file, "It lacks the column {}, which is NOT NULL.",
           quoted_excerpt(table.columns[i].name));
    }
  }
  return format;
}

}  // namespace sixty::lake
