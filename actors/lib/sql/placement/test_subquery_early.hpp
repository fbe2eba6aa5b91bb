#pragma once

#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// TestSubqueryEarly: a subquery that uses no outer column but may have several rows has to wait for the
/// joins beneath it. This repeats the conditions on its value in a join that cannot fail, and so can be done
/// first. Nodes other than such a filter come back as they are.
///
/// If the subquery does have several rows, the early test has to pass everything. In
///   SELECT * FROM Sales s JOIN Days d ON d.id = s.day WHERE d.week = (SELECT week FROM Days WHERE year =
///   2001)
/// the error would otherwise be missed whenever the first of those weeks had no sales.
relation_ptr test_subquery_early(const planning& context, const relation_ptr& node);

}  // namespace sixty::sql::placer
