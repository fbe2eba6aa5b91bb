#pragma once

#include "actors/lib/sql/binder/binding.hpp"

// The parts of a table's definition, for CREATE TABLE and ALTER TABLE alike.
namespace sixty::sql::binder {

/// Where an object of this name would go. Throws unless the name is free.
found_table place_for(tsql::dotted_name name, std::string_view permission, const object_names& objects);
/// Whether an object or a constraint in the schema has that name.
bool holds_name(const database_entry& database, const schema_entry& schema, std::string_view name);
/// With its id and the defaults, and no columns.
table_definition new_table(const tsql::dotted_name& name, const object_names& objects);
table_definition define_table(const tsql::dotted_name& name, std::vector<column_definition> columns,
                              const tsql::table_options& options, const binding& context);

/// Its name, type and nullability.
column_definition bind_column(const tsql::column_declaration& written, const tsql::dotted_name& table,
                              const object_names& objects);
/// Throws if the table has a column of that name.
void check_column_name(const table_definition& table, const tsql::identifier& name);
void add_elements(table_definition& table, const tsql::table_elements& written, const tsql::dotted_name& name,
                  const binding& context);
void add_index(table_definition& table, index_definition index, tsql::position where);
void apply_options(table_definition& table, const tsql::table_options& options, const binding& context);
std::vector<index_key> bind_key(const tsql::table_option& option, const table_definition& table);

/// Where a boundary is, or would go, among the table's. The text is how it is kept.
struct boundary_place {
  std::size_t position = 0;
  bool exists = false;
  std::string text;
};
boundary_place place_boundary(const table_definition& table, const tsql::expression& written,
                              const binding& context);

}  // namespace sixty::sql::binder
