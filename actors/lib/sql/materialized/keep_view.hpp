#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"
#include "actors/lib/sql/binder/binding.hpp"
#include "messages/catalog/locks.hpp"

// Making a materialized view, and keeping its stored rows up to date.
namespace sixty::sql::materialized {

change_list bind_creation(const tsql::define_statement& written, const binder::binding& context);
change_list bind_alteration(const tsql::alter_materialized_statement& written,
                            const binder::binding& context);
/// Whoever makes, alters or drops a view has to wait for those who write its tables, since their commits
/// write its storage.
lock_set locks_for_views(const change_list& changes, const snapshot& catalog);

/// One step towards a view's being up to date.
struct fold {
  change::replace_parts replaced;
  /// Writes the part that is added, if one is. No step is left after one without it.
  std::optional<binder::bound_query> query;

  /// `written` is what the query's write gave.
  change_list changes(change_list written) const;
};
fold next_fold(object_id view, const snapshot& catalog);

}  // namespace sixty::sql::materialized
