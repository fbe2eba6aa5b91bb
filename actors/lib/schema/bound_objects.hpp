#pragma once

#include "messages/base/error.hpp"
#include "messages/catalog/snapshot.hpp"

// Keeps what schema-bound modules, security policies and materialized views use as they found it.
namespace sixty::schema {

/// Throws if another object is bound to this one. `verb` completes "Cannot".
void check_unbound(object_id id, const database_entry& database, std::string_view verb,
                   errc number = errc::still_needed);
/// Throws if a column that something is bound to has gone or changed.
void check_bound_columns(const table_definition& before, const table_definition& after,
                         const database_entry& database);
/// Throws if another commit has taken away something that the rule uses, or has filtered one of its tables.
void check_rule(const object_rule& rule, const database_entry& database);

/// Null unless a policy that is enabled filters the table. The second is that policy.
std::pair<const filter_predicate*, const security_policy*> filter_of(object_id table,
                                                                     const database_entry& database);

}  // namespace sixty::schema
