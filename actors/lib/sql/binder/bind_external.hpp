#pragma once

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/access_statements.hpp"
#include "messages/catalog/changes.hpp"

// Credentials, data sources, file formats, and the tables that are made of those.
namespace sixty::sql::binder {

/// Unset for a DROP IF EXISTS of nothing. A credential's `sealed_secret` is still the secret itself, and a
/// data source has yet to learn whether it `is_owners`.
std::optional<change::alter_rules> bind_external(const tsql::external_statement& written,
                                                 const binding& context);

/// Makes a table an external one. It has to have its columns.
void make_external(table_definition& table, const tsql::option_list& written, const tsql::dotted_name& name,
                   const object_names& objects);

const external_format& format_named(const tsql::identifier& name, const database_entry& database);

}  // namespace sixty::sql::binder
