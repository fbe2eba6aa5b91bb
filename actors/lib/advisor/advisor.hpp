#pragma once

#include "actors/lib/advisor/layout_search.hpp"
#include "actors/lib/system_views/skew.hpp"
#include "actors/lib/system_views/small_result.hpp"

namespace sixty::advisor {

/// Picks distributions for the tables of a database that its workload uses, or that are skewed.
class layout_advisor {
 public:
  layout_advisor(snapshot_ptr view, std::string database, const cluster_shape& shape,
                 std::vector<recorded_query> workload);

  /// Counts the rows that each key worth trying would put in the fullest distribution. Unset if there is no
  /// such key.
  std::optional<sql::binder::bound_query> measuring_query() const;
  void take_measures(const batch& rows);
  /// A row for each table that should change, and then for each materialized view that should be made.
  system_views::small_result advice() const;

 private:
  struct candidate_key {
    schema_object object;
    const column_definition* column = nullptr;
    std::uint64_t max_rows = 0;
  };

  void add_candidates(const schema_object& object, const std::set<table_column>& used);
  system_views::waste waste_of(const candidate_key& key) const;
  bool is_skewed(const table_version& table) const;
  std::vector<layout_choice> choices_for(const table_version& table, std::uint64_t most_rows) const;
  std::string reason_for(const table_version& table, const table_definition& advised) const;
  double wasted_percent(const table_definition& advised) const;

  snapshot_ptr view_;
  std::string database_;
  cluster_shape shape_;
  std::vector<recorded_query> workload_;
  std::vector<schema_object> tables_;
  std::vector<candidate_key> keys_;
};

}  // namespace sixty::advisor
