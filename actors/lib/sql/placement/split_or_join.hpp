#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// SplitOrJoin turns a join on an OR of equalities, which would test every pair of rows, into a join for each
/// branch. Other joins come back as they are.
///
/// A branch has to leave out the pairs that an earlier one gave. In
///   SELECT * FROM a JOIN b ON a.phone = b.phone OR a.mail = b.mail
/// two rows that agree on both would come back twice.
relation_ptr split_or_join(const planning& context, const relation_ptr& node);

}  // namespace sixty::sql::placer
