#pragma once

#include "actors/lib/sql/binder/binding.hpp"
#include "messages/catalog/changes.hpp"

namespace sixty::sql::binder {

struct bound_write {
  /// Which takes the rows.
  table_ptr table;
  /// Committed with the rows, and before them.
  change_list changes;
  /// Each row has two more columns: the id of a row of the table to delete, or NULL, and whether it is itself
  /// stored.
  bool marks_rows = false;
  bool stores_rows = true;
  /// It is an error to mark a row twice.
  bool is_merge = false;
  bool generates_identities = true;
  /// No rows may be left as deltas.
  bool needs_files = false;
  /// For a SWITCH, the partition that all rows have to belong in.
  std::optional<std::uint32_t> only_partition;
  /// If set, the identities that it generates are this table's.
  table_ptr identities_of;
};

struct bound_query {
  /// For a write, its outputs are the table's columns, in order and with their types.
  bound_select select;
  column_types types;
  bool keeps_join_order = false;
  /// Unset if the rows are returned.
  std::optional<bound_write> write;
  /// In place of that: the new external table whose files they go to.
  std::optional<table_definition> exported;
  /// The tables that have a lock hint, each with its strongest.
  std::map<object_id, tsql::lock_hint> lock_hints;
  /// A later run would be bound alike only by chance.
  bool reads_clock = false;
  /// With OUTPUT, the query only fills this, which the sequels read. The first of those makes the change, and
  /// the others are the OUTPUTs.
  std::shared_ptr<table_version> stage;
  std::vector<bound_query> sequels;
};

bound_query bind_statement(const tsql::query_statement& written, const object_names& objects,
                           const session_facts& session);

}  // namespace sixty::sql::binder
