#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"
#include "messages/plan/history.hpp"

namespace sixty::advisor {

/// A table, and one of its columns by its id.
using table_column = std::pair<object_id, std::int32_t>;

/// One text that has run, bound to the tables as they are now.
struct recorded_query {
  sql::binder::bound_query bound;
  std::uint64_t runs = 0;
  /// Of all the runs.
  double seconds = 0;
  /// What it last moved, if its tables are still distributed as they then were.
  std::uint64_t measured_bytes = 0;
  std::set<object_id> tables;
  std::set<std::pair<table_column, table_column>> joined;
  std::set<table_column> grouped;
};

/// The queries that ran in this database and can still be bound; of very many, those that took longest in
/// all.
std::vector<recorded_query> read_workload(const std::vector<request_ptr>& requests,
                                          const sql::binder::object_names& objects, std::int64_t now);

/// The bytes that a plan for the query would move, if these tables took the place of those with their ids.
double estimate_movement(const sql::binder::bound_query& query,
                         const std::map<object_id, table_ptr>& replacements, const cluster_shape& shape);

}  // namespace sixty::advisor
