#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/catalog/schema.hpp"

// Spark, Hive and pandas keep a partitioning column only in the names of folders, such as year=2024.
namespace sixty::text {

struct folder_value {
  std::string column;
  /// Nothing for NULL.
  std::optional<std::string> spelt;
};

/// Those of the folders that a file's path names, outermost first. Of two for one column, the inner counts.
std::vector<folder_value> folder_values_of(const std::string& path);
/// By position, those that are for one of the columns.
std::map<std::size_t, folder_value> folder_values_for(const std::string& path,
                                                      const std::vector<column_definition>& columns);

/// Nothing if it does not suit the column.
std::optional<value> value_of(const folder_value& given, const column_definition& column);
/// Throws then.
void check_suits(const folder_value& given, const column_definition& column);

}  // namespace sixty::text
