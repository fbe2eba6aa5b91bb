#pragma once

#include "actors/lib/advisor/workload.hpp"
#include "actors/lib/sql/materialized/suggest_views.hpp"

namespace sixty::advisor {

struct view_advice {
  sql::materialized::suggested_view view;
  /// Of the recorded queries that it would answer.
  std::uint64_t runs = 0;
  double seconds_saved = 0;
};

/// The materialized views that are worth their upkeep, with the greatest saving first.
std::vector<view_advice> advise_views(const std::vector<recorded_query>& workload,
                                      const sql::binder::object_names& objects);

}  // namespace sixty::advisor
