#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/values/sql_type.hpp"

namespace sixty {

/// Databases, schemas and tables share one series of ids, and none is used twice.
using object_id = std::int64_t;

inline constexpr std::string_view default_database = "warehouse";
inline constexpr std::string_view default_schema = "dbo";
inline constexpr std::string_view administrator = "sa";

struct column_definition {
  /// Permanent within the table. Segments know the column by it alone.
  std::int32_t id = 0;
  std::string name;
  sql_type type;
  bool nullable = true;
  /// Empty unless the type is text.
  std::string collation_name;
  SIXTY_FIELDS(id, name, type, nullable, collation_name)
};

enum class distribution_kind : std::uint8_t { hash, round_robin, replicate };
enum class storage_kind : std::uint8_t { columnstore, heap, clustered_index };

struct index_key {
  std::int32_t column_id = 0;
  bool descending = false;
};

/// Only recorded. Segments' bounds do its work.
struct index_definition {
  std::string name;
  std::vector<index_key> key;
};

struct table_definition {
  object_id id = 0;
  object_id schema_id = 0;
  std::string name;
  std::vector<column_definition> columns;
  distribution_kind distribution = distribution_kind::round_robin;
  /// Column ids, in the order in which they are hashed.
  std::vector<std::int32_t> hash_columns;
  storage_kind storage = storage_kind::columnstore;
  /// The clustered index's key, or the columnstore's ORDER.
  std::vector<index_key> order;
  /// By name_key.
  std::map<std::string, index_definition> indexes;

  std::size_t position_of(std::int32_t column_id) const;
};

/// What CREATE TABLE assumes. Fixed when a data folder is made.
struct table_defaults {
  distribution_kind distribution = distribution_kind::round_robin;
  storage_kind storage = storage_kind::columnstore;
  std::string collation_name{default_collation_name};
  bool operator==(const table_defaults&) const = default;
};

// The names in configuration files and in the catalog, in the order of the enums.
inline const std::vector<std::string> distribution_names{"hash", "round_robin", "replicate"};
inline const std::vector<std::string> storage_names{"columnstore", "heap", "clustered_index"};

std::vector<sql_type> types_of(const std::vector<column_definition>& columns);
/// A name as T-SQL, whatever it holds.
std::string bracketed(std::string_view name);
/// The column's name inside segments.
std::string stored_name(std::int32_t column_id);

}  // namespace sixty
