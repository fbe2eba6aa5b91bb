#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/types/sql_type.hpp"
#include "messages/types/value.hpp"

namespace sixty {

/// Databases, schemas and what they hold share one series of ids, and none is used twice. Temporary tables'
/// are negative.
using object_id = std::int64_t;

inline constexpr std::string_view default_database = "warehouse";
inline constexpr std::string_view master_database = "master";
inline constexpr std::string_view default_schema = "dbo";
inline constexpr std::string_view temporary_database = "tempdb";
inline constexpr object_id temporary_database_id = -1;
inline constexpr object_id temporary_schema_id = -2;
inline constexpr std::string_view administrator = "sa";

struct column_definition {
  /// Permanent within the table. Segments know the column by it alone.
  std::int32_t id = 0;
  std::string name;
  sql_type type;
  bool nullable = true;
  /// Empty unless the type is text.
  std::string collation_name;
  /// The value of the rows that were stored without this column, spelt as a result is. Unset for NULL.
  std::optional<std::string> initial;
  /// Its DEFAULT as it was written, or empty, and that constraint's name.
  std::string default_text;
  std::string default_name;

  SIXTY_FIELDS(id, name, type, nullable, collation_name, initial)
  SIXTY_BUS_FIELDS(default_text, default_name)
};

struct identity_rule {
  std::int32_t column_id = 0;
  std::int64_t seed = 1;
  std::int64_t step = 1;
  SIXTY_FIELDS(column_id, seed, step)
};

/// There is one more partition than there are boundaries. They count from 1, and NULL is in the first.
struct partitioning {
  std::int32_t column_id = 0;
  /// A boundary's own value is in the partition above it.
  bool is_right = false;
  /// In ascending order, and spelt as results are.
  std::vector<std::string> boundaries;
  SIXTY_FIELDS(column_id, is_right, boundaries)
};

/// Where an external table's rows are, and how many of them may be bad. Its fields' names are a stored
/// format.
struct external_rule {
  std::string location;
  object_id source = 0;
  object_id format = 0;
  bool rejects_by_percent = false;
  double reject_value = 0;
  std::optional<double> reject_sample;
  std::string rejected_rows;

  bool tolerates_rejects() const { return reject_value > 0; }
  SIXTY_FIELDS(location, source, format, rejects_by_percent, reject_value, reject_sample, rejected_rows)
};

enum class distribution_kind : std::uint8_t { hash, round_robin, replicate };
enum class storage_kind : std::uint8_t { columnstore, heap, clustered_index };

struct index_key {
  std::int32_t column_id = 0;
  bool descending = false;
  SIXTY_FIELDS(column_id, descending)
};

/// Only recorded. Segments' bounds do its work.
struct index_definition {
  std::string name;
  std::vector<index_key> key;
  /// A NOT ENFORCED constraint is recorded as an index is. The planner never trusts it.
  enum class kind : std::uint8_t { index, primary_key, unique } what = kind::index;
  bool is_disabled = false;
  SIXTY_FIELDS(name, key, what, is_disabled)
};

struct column_mask {
  std::int32_t column_id = 0;
  /// "email()"
  std::string function;
  SIXTY_FIELDS(column_id, function)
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

  std::optional<identity_rule> identity;
  std::optional<partitioning> partitions;
  /// That of the clustered index or columnstore, if it was given one.
  std::string clustered_name;
  /// COLUMNSTORE_ARCHIVE
  bool is_archive = false;
  /// The greatest id that any column has had, if that one has been dropped.
  std::int32_t last_column_id = 0;
  /// Counts its alterations since the warehouse started, so that work planned before one can tell.
  std::uint64_t revision = 0;
  /// Such a table has no segments.
  std::optional<external_rule> external;
  std::vector<column_mask> masks;
  /// Its clustered index is, so it can be neither read nor written.
  bool is_disabled = false;
  /// Set if it stores a materialized view's rows. No statement can then name it.
  object_id view_id = 0;

  bool is_variable() const { return id < 0 && name.starts_with('@'); }
  /// Null if it has none.
  const std::string* mask_of(std::int32_t column_id) const;
  std::size_t position_of(std::int32_t column_id) const;
  std::int32_t next_column_id() const {
    return std::max(last_column_id, columns.empty() ? 0 : columns.back().id) + 1;
  }
  /// As T-SQL has it: "HASH(id)". A name has brackets only if it needs them.
  std::string distribution_text() const;
  /// Empty for a heap.
  std::string clustered_index_name() const;
  std::uint32_t partition_count() const { return partitions ? partitions->boundaries.size() + 1 : 1; }
  SIXTY_FIELDS(id, schema_id, name, columns, distribution, hash_columns, storage, order, indexes, identity,
               partitions, clustered_name, is_archive, last_column_id, revision, external, masks, is_disabled,
               view_id)
};

/// What CREATE TABLE assumes. Fixed when a data folder is made.
struct table_defaults {
  distribution_kind distribution = distribution_kind::round_robin;
  storage_kind storage = storage_kind::columnstore;
  std::string collation_name{default_collation_name};
  bool operator==(const table_defaults&) const = default;
  SIXTY_FIELDS(distribution, storage, collation_name)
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
