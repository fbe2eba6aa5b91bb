#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"

namespace sixty::sql::materialized {

struct suggested_view {
  /// A CREATE MATERIALIZED VIEW.
  std::string script;
  /// "dbo.Sales_by_shop", and "HASH(shop)".
  std::string name;
  std::string distribution;
  /// Those of the largest table that it would spare the query, and its own as they are estimated.
  std::uint64_t table_rows = 0;
  double rows = 0;
};

/// For each of the query's groupings that reads only tables, a view that is smaller than those and has been
/// found to answer it. Columns that the query filters on become keys, so that other values find the view too.
std::vector<suggested_view> suggest_views(const binder::bound_query& query,
                                          const binder::object_names& objects);

}  // namespace sixty::sql::materialized
