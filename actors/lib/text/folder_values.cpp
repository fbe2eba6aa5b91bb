#include "actors/lib/text/folder_values.hpp"

#include <algorithm>

#include "actors/lib/store/http.hpp"
#include "actors/lib/values/from_text.hpp"
#include "messages/base/error.hpp"
#include "messages/types/names.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {

using storage::percent_decoded;

std::vector<folder_value> folder_values_of(const std::string& path) {
  std::vector<folder_value> found;
  for (const std::string name : fs::path(path).lexically_normal().parent_path()) {
    const std::size_t sign = name.find('=');
    if (sign == 0 || sign == std::string::npos) continue;
    folder_value next{percent_decoded(name.substr(0, sign)), percent_decoded(name.substr(sign + 1))};
    if (next.spelt == "" || next.spelt == "__HIVE_DEFAULT_PARTITION__") next.spelt.reset();
    std::erase_if(found, [&](const folder_value& outer) { return same_name(outer.column, next.column); });
    found.push_back(std::move(next));
  }
  return found;
}

std::map<std::size_t, folder_value> folder_values_for(const std::string& path,
                                                      const std::vector<column_definition>& columns) {
  std::map<std::size_t, folder_value> placed;
  for (const folder_value& each : folder_values_of(path)) {
    const auto column =
        std::ranges::find_if(columns, [&](const auto& own) { return same_name(own.name, each.column); });
    if (column != columns.end()) placed[column - columns.begin()] = each;
  }
  return placed;
}

std::optional<value> value_of(const folder_value& given, const column_definition& column) {
  value read;
  const bool suits =
      given.spelt ? values::read_field(*given.spelt, column.type, {date_order::unknown, decimal_mark::point},
                                       read) == values::text_fault::none
                  : column.nullable;
  return suits ? std::optional(std::move(read)) : std::nullopt;
}

void check_suits(const folder_value& given, const column_definition& column) {
  if (value_of(given, column)) return;
  fail(errc::bad_file,
       "Its folder's name gives {} to the column {}, which is {}. Rename the folder, or change the column.",
       given.spelt ? quoted_excerpt(*given.spelt) : "NULL", quoted_excerpt(column.name),
       given.spelt ? column.type.name() : "NOT NULL");
}

}  // namespace sixty::text
