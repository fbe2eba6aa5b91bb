#pragma once

#include "actors/lib/schema/view_coverage.hpp"
#include "actors/lib/sql/binder/names.hpp"
#include "actors/lib/sql/materialized/summary.hpp"
#include "actors/lib/sql/parser/script.hpp"

namespace sixty::sql::materialized {

/// A materialized view's query, bound with no policy, mask or setting of a session.
///
/// What is stored is not its select list, but its keys and then totals that can be added up further: an AVG
/// is a sum and a count. A query that names the view is bound as for any view, and then finds those totals as
/// any other query does.
struct view_definition {
  /// Throws unless the query can be materialized. `objects` are as they are inside the view.
  view_definition(const tsql::module_definition& written, const binder::object_names& objects);
  /// Nothing if the catalog lacks a part of it, it cannot be bound now, or its storage was made for other
  /// columns.
  static std::optional<view_definition> of(const binder::found_table& view, const snapshot& catalog);

  std::vector<sql_type> stored_types() const;
  /// The call that gives a total from the stored `columns`, if those have what it takes. Its result is not
  /// yet set.
  std::optional<aggregate_call> total_for(const summary::call& wanted, const column_list& columns) const;
  /// Gives `columns` for the groups of those parts, and of those segments of the leading table. A group may
  /// come several times.
  relation_ptr rows(const schema::view_coverage& coverage, const schema::part_list& parts,
                    const segment_list& segments, const column_list& columns, column_types& target) const;

  std::string name;
  bound_select select;
  column_types types;
  /// Its calls are the stored totals, of which the first counts the rows.
  summary stored;
  /// For each of the view's own columns, its place among the keys, if it is one.
  std::vector<std::optional<std::size_t>> key_places;
  std::uint64_t hash = 0;
};

}  // namespace sixty::sql::materialized
