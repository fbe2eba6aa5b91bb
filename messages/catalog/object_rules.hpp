#pragma once

#include "messages/catalog/schema.hpp"

// What ties one object of a database to others. The fields' names are a stored format: one can be added, and
// none changed.
namespace sixty {

/// An object that may not be dropped or renamed, and those of its columns that may not change.
struct bound_use {
  object_id id = 0;
  std::vector<std::string> columns;

  bool operator==(const bound_use&) const = default;
  SIXTY_FIELDS(id, columns)
};

struct filter_predicate {
  std::int32_t id = 0;
  object_id table = 0;
  /// "[s].[f](owner)"
  std::string call;

  bool operator==(const filter_predicate&) const = default;
  SIXTY_FIELDS(id, table, call)
};

struct security_policy {
  bool is_enabled = true;
  bool is_schema_bound = true;
  std::vector<filter_predicate> predicates;

  bool operator==(const security_policy&) const = default;
  SIXTY_FIELDS(is_enabled, is_schema_bound, predicates)
};

struct materialization {
  /// The hidden table that has its rows.
  object_id storage = 0;
  bool is_enabled = true;
  /// One for each table in its FROM.
  std::vector<object_id> tables;
  /// The ids of the view's own columns that its DISTRIBUTION names.
  std::vector<std::int32_t> hash_columns;

  bool operator==(const materialization&) const = default;
  SIXTY_FIELDS(storage, is_enabled, tables, hash_columns)
};

/// That of a module WITH SCHEMABINDING, a security policy or a materialized view.
struct object_rule {
  object_id id = 0;
  std::vector<bound_use> uses;
  std::optional<security_policy> policy;
  std::optional<materialization> materialized;

  bool operator==(const object_rule&) const = default;
  SIXTY_FIELDS(id, uses, policy, materialized)
};

/// Some of a materialized view's stored rows, with just what they were worked out from. They count only while
/// all of that is unchanged.
struct view_part {
  std::int64_t id = 0;
  /// A hash of the view's bound query.
  std::uint64_t definition = 0;
  /// It is of some segments of this one among the view's tables, and of the whole of each other one.
  std::uint32_t leader = 0;
  /// A hash of each of those segments, and one of the other tables.
  std::vector<std::uint64_t> sources;
  std::uint64_t others = 0;
  std::uint64_t source_rows = 0;
  /// The names of the storage's segments that hold it.
  std::vector<std::string> segments;

  /// It is stored as a replicated table is, whatever the storage's distribution, since 60 tiny segments are
  /// slow to read.
  bool is_small = false;
  SIXTY_FIELDS(id, definition, leader, sources, others, source_rows, segments, is_small)
};

}  // namespace sixty
