#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"
#include "messages/plan/load_request.hpp"

namespace sixty {

/// Where a load's rows go. An upsert's go to a temporary table, and a MERGE then takes them from there.
struct load_plan {
  /// Throws `load_repeated` if the load has been applied.
  load_plan(const begin_load& request, const sql::binder::binding& context);

  bool is_upsert() const { return !key.empty(); }
  bool gives_identities(const std::vector<std::uint32_t>& given) const;
  /// `staged` is the temporary table, and `given` the positions of the columns that the files had.
  std::string merge_script(const table_version& staged, const std::vector<std::uint32_t>& given) const;

  /// "dbo.Sales"
  std::string name;
  std::string bracketed_name;
  table_ptr table;
  sql::binder::bound_write write;
  /// As the loader sees them.
  std::vector<column_definition> columns;
  /// Committed with the table's rows, and after them.
  change_list last_changes;
  /// Positions.
  std::vector<std::size_t> key;
  bool is_reload = false;
};

}  // namespace sixty
