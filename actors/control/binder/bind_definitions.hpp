#pragma once

#include <vector>

#include "actors/control/binder/names.hpp"
#include "actors/control/tsql/statements.hpp"
#include "messages/changes.hpp"

// Statements that only change the catalog.
namespace sixty {

using change_list = std::vector<change::any>;

/// Throws unless the name is free.
table_definition define_table(const tsql::dotted_name& name, std::vector<column_definition> columns,
                              const tsql::table_options& options, const object_names& objects);

change_list bind_changes(const tsql::create_table_statement& written, const object_names& objects);
change_list bind_changes(const tsql::create_view_statement& written, const object_names& objects);
change_list bind_changes(const tsql::drop_objects_statement& written, const object_names& objects);
change_list bind_changes(const tsql::rename_statement& written, const object_names& objects);
change_list bind_changes(const tsql::create_index_statement& written, const object_names& objects);
change_list bind_changes(const tsql::drop_index_statement& written, const object_names& objects);
change_list bind_changes(const tsql::drop_statistics_statement& written, const object_names& objects);
change_list bind_changes(const tsql::create_database_statement& written, const object_names& objects);
change_list bind_changes(const tsql::drop_database_statement& written, const object_names& objects);
change_list bind_changes(const tsql::create_schema_statement& written, const object_names& objects);
change_list bind_changes(const tsql::drop_schema_statement& written, const object_names& objects);
change_list bind_changes(const tsql::set_password_statement& written, const object_names& objects);

const named_statistics& statistics_named(const table_version& table, const tsql::identifier& name,
                                         errc if_missing);
/// Statistics with their name and columns, but not yet their counts. An index has none to update.
std::optional<change::set_statistics> bind_measure(const tsql::measure_statement& written,
                                                   const table_version& table);

}  // namespace sixty
