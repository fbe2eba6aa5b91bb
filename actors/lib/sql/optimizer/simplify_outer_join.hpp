#pragma once

#include "actors/lib/sql/optimizer/conditions.hpp"

namespace sixty::sql::optimizer {

/// The columns whose being NULL is enough to make the expression NULL.
void add_strict_columns(const scalar& expression, column_set& found);
/// The columns that cannot be NULL in a row that passes.
void add_required_columns(const condition_list& conditions, column_set& found);

/// SimplifyOuterJoin stops keeping a side's unmatched rows if they would only be dropped again: by `later`,
/// or for a NULL in one of `required`. A full join may come back as a left join with its inputs swapped.
///
/// The condition has to fail whenever the other side is all NULL. In
///   SELECT * FROM Stores t LEFT JOIN Sales s ON s.store = t.id WHERE s.id > 5 OR t.id = 20
/// an inner join would lose store 20 if it has no sales.
void simplify_outer_join(op::join& join, std::vector<relation_ptr>& inputs, const condition_list& later,
                         const column_set& required);

/// LeftJoinToAnti: whether `later` passes only the unmatched rows of a left join.
///
/// The column that is tested has to have a value in every partner. In
///   SELECT * FROM Stores t LEFT JOIN Sales s ON s.store = t.id WHERE s.note IS NULL
/// a sale without a note passes too.
bool keeps_only_unmatched(const op::join& join, const relation& right, const condition_list& later);

}  // namespace sixty::sql::optimizer
