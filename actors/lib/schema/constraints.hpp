#pragma once

#include <vector>

#include "messages/catalog/snapshot.hpp"

namespace sixty::schema {

/// Defaults and keys, of the types D, PK and UQ. Their ids are made from their tables' and their names.
std::vector<schema_object> constraints_of(const database_entry& database);

// Whatever adds, alters or drops a table keeps its schema's `constraint_owners` right with these.
void list_constraints(schema_entry& schema, const table_definition& table);
void unlist_constraints(schema_entry& schema, const table_definition& table);

// The tables and views that have that name or id, or have a constraint that does.
std::set<object_id> owners_of_name(const database_entry& database, std::string_view name);
std::set<object_id> owners_of_id(const database_entry& database, object_id id);
/// The database with all its schemas, but only those tables and views.
database_entry part_with(const database_entry& whole, const std::set<object_id>& ids);

}  // namespace sixty::schema
