#pragma once

#include "actors/lib/sql/parser/syntax.hpp"

// SELECT @a = ..., @b = ..., which sets its variables in turn for each of its rows.
namespace sixty::sql::binder {

/// Such a SELECT as an ordinary query, and what is then worked out from each of its rows.
struct split_assignments {
  explicit split_assignments(const tsql::query& select);

  /// The variable that holds a row's column, for `steps`.
  static std::string cell_name(std::size_t column) { return "@ " + std::to_string(column); }

  tsql::query rows;
  std::vector<tsql::select_item> steps;
  /// A value depends on a variable that is being set, as in @list += name. Otherwise only the last row
  /// counts.
  bool accumulates = false;
};

/// The same SELECT as one expression for each variable, with any query as a subquery.
std::vector<tsql::select_item> as_expressions(const tsql::query& select);

}  // namespace sixty::sql::binder
