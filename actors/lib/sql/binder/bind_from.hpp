#pragma once

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

struct bound_source {
  relation_ptr rows;
  scope names;
};

bound_source bind_from(const std::vector<tsql::table_reference>& tables, const binding& context);

/// The errors for a column with no name and for two with one, which depend on what has the columns.
struct naming_errors {
  errc unnamed = errc::unnamed_column;
  errc repeated = errc::duplicate_output;
};
/// Gives a query's columns the names in `written`, if any, and checks that each has one of its own.
void name_columns(std::vector<output_column>& columns, const std::vector<tsql::identifier>& written,
                  const tsql::identifier& table, naming_errors errors = {});

bound_source bind_source(const tsql::table_reference& table, const binding& context);
/// For sides that are bound already.
bound_source bind_join(const tsql::table_reference& written, bound_source first, bound_source second,
                       const binding& context);
bound_select bind_scan(const table_ptr& table, statement_binding& statement);

}  // namespace sixty::sql::binder
