#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"

namespace sixty::sql::binder {

/// Changes to the catalog, and perhaps rows that have to be stored afresh along with them.
struct bound_definition {
  change_list changes;
  /// A query that reads those rows. The changes are then also its write's.
  std::optional<bound_query> rewrite;
};

/// Puts the live rows of some of a table's segments in new ones of `target`, whose columns they fill by name.
/// `changes` come after the old ones' removal.
bound_definition rewrite_segments(const table_version& table, const segment_list& chosen,
                                  const table_definition& target, change_list changes = {},
                                  bool needs_files = true, date_spelling dates = {});
/// Of a shared segment, `chosen` may have just the part that is in some partitions.
change::remove_segments removal_of(const table_version& table, const segment_list& chosen);

enum class tidiness : std::uint8_t { in_background, reorganize, compress_all };

/// The deltas, small segments and segments with many deleted rows that are worth rewriting, and any whose
/// rows may be in the wrong partition.
segment_list segments_to_tidy(const table_version& table, tidiness wanted, std::uint64_t delta_limit);
bound_definition tidy_segments(const table_version& table, const segment_list& chosen, tidiness wanted,
                               std::uint64_t delta_limit);
/// Whether its deltas have outgrown the catalog, and wait to become files.
bool has_closed_deltas(const table_version& table, std::uint64_t delta_limit);

}  // namespace sixty::sql::binder
