#pragma once

#include <vector>

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/access_statements.hpp"
#include "actors/lib/sql/parser/statements.hpp"
#include "messages/catalog/changes.hpp"

// Statements that only change the catalog.
namespace sixty::sql::binder {

change_list bind_changes(const tsql::create_table_statement& written, const binding& context);
change_list bind_changes(const tsql::define_statement& written, const binding& context);
change_list bind_changes(const tsql::declare_table_statement& written, const binding& context);
change_list bind_changes(const tsql::policy_statement& written, const binding& context);
change_list bind_changes(const tsql::drop_objects_statement& written, const binding& context);
change_list bind_changes(const tsql::rename_statement& written, const binding& context);
change_list bind_changes(const tsql::transfer_statement& written, const binding& context);
change_list bind_changes(const tsql::drop_index_statement& written, const binding& context);
change_list bind_changes(const tsql::drop_statistics_statement& written, const binding& context);
change_list bind_changes(const tsql::create_database_statement& written, const binding& context);
change_list bind_changes(const tsql::drop_database_statement& written, const binding& context);
change_list bind_changes(const tsql::create_schema_statement& written, const binding& context);
change_list bind_changes(const tsql::drop_schema_statement& written, const binding& context);
change_list bind_changes(const tsql::membership_statement& written, const binding& context);
change_list bind_changes(const tsql::permission_statement& written, const binding& context);
change_list bind_changes(const tsql::authorization_statement& written, const binding& context);
change_list bind_changes(const tsql::workload_statement& written, const binding& context);
/// Hashing a password takes too long for a turn, so the session does it.
change_list bind_changes(const tsql::principal_statement& written, const binding& context,
                         const std::string& password_hash = {});

/// Throws unless it is a view that can still be read.
void check_view(const tsql::dotted_name& name, const binding& context);

const named_statistics& statistics_named(const table_version& table, const tsql::identifier& name,
                                         errc if_missing);
/// Statistics with their name and columns, but not yet their counts. An index has none to update.
std::optional<change::set_statistics> bind_measure(const tsql::measure_statement& written,
                                                   const table_version& table);

}  // namespace sixty::sql::binder
