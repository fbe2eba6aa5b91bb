#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// DropUnread removes the computations, calls, windows and joins whose results nothing reads. `read` are the
/// columns that are wanted of `root`.
///
/// A left join can go only if no row has two partners. In
///   SELECT t.id FROM Stores t LEFT JOIN Sales s ON s.store = t.id
/// a store comes back once for each of its sales.
relation_ptr drop_unread(const relation_ptr& root, column_set read, const column_types& types);

}  // namespace sixty::sql::optimizer
