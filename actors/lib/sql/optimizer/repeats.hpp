#pragma once

#include <map>

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// A grouping that a query has in several places, as when it reads a common table or a view twice.
struct repeated_grouping {
  const relation* first = nullptr;
  /// For each place, the first too: which of the first's columns each of its own is.
  std::map<const relation*, std::map<column_id, column_id>> places;
};

/// Those that are sure to give the same rows, moves aside. One that is within another comes before it.
std::vector<repeated_grouping> repeated_groupings(const relation& root);

}  // namespace sixty::sql::optimizer
