#pragma once

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

/// What a module's own text names: tables and views with those of their columns that it reads, and functions.
/// `own` is where its names are found.
std::map<object_id, used_object> objects_named_by(const tsql::module_definition& module,
                                                  const object_names& own, const session_facts& session);

/// The same, for one WITH SCHEMABINDING or a materialized view. Throws unless the identity may hold each of
/// those as it is.
std::vector<bound_use> bind_to_schema(const tsql::module_definition& module, const database_entry& database,
                                      const object_names& own, const session_facts& session);

/// Throws unless the identity has REFERENCES on it, or on each of those columns.
bound_use held_use(const used_object& used, const object_names& objects, tsql::position where);

}  // namespace sixty::sql::binder
