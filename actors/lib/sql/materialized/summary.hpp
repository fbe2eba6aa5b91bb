#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::materialized {

/// A grouping of inner joins, with each of its expressions in terms of what is joined. A view answers a query
/// if their summaries fit.
struct summary {
  struct call {
    aggregate_function function = aggregate_function::count_rows;
    std::optional<scalar> argument;
    sql_type type;
    bool distinct = false;

    bool operator==(const call&) const = default;
  };

  /// Scans, and anything else that cannot be looked into.
  std::vector<relation_ptr> leaves;
  std::vector<scalar> conditions;
  std::vector<scalar> keys;
  std::vector<call> calls;
};

/// Of an aggregate. Nothing if it depends on an enclosing query, on chance or on the order of its rows.
std::optional<summary> summarize(const relation& grouping, const column_types& types);

/// Of a query that has only been bound.
double estimated_rows(bound_select select, column_types types);

}  // namespace sixty::sql::materialized
