#pragma once

#include <optional>
#include <set>

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"

// Statements that list partitions, as in (1, 3 TO 5).
namespace sixty::sql::binder {

/// Throws unless the table is partitioned and has each of them, and none is listed twice.
std::set<std::uint32_t> listed_partitions(const table_definition& table,
                                          const tsql::alteration::partition_runs& runs,
                                          const binding& context);

/// Whether a REBUILD's ON PARTITIONS make an archive of every partition, or of none. Unset if they leave some
/// out, or disagree.
std::optional<bool> common_compression(const table_definition& table,
                                       const tsql::alteration::rebuild& rebuild, const binding& context);

/// One rewrite has one compression, so a REBUILD that asks for several becomes a REBUILD of each partition
/// that has rows. Unset if it can run as it is.
std::optional<tsql::script> rebuild_by_partition(const tsql::alter_table_statement& written,
                                                 const binding& context);

}  // namespace sixty::sql::binder
