#pragma once

#include "actors/lib/sql/binder/names.hpp"
#include "messages/catalog/changes.hpp"

namespace sixty::sql::binder {

/// A database's or, given none, the server's.
const principal& principal_named(const tsql::identifier& name, const database_entry* database,
                                 const object_names& objects);
/// Gives it to that owner, whom the identity must be able to act as, or else to the identity's own user.
change::alter_rules ownership_of(const securable& owned, const std::optional<tsql::identifier>& owner,
                                 const database_entry& database, const object_names& objects);
/// Throws unless the identity may become that login or user.
schema::identity impersonated(const tsql::identifier& name, bool is_login, const object_names& objects);

}  // namespace sixty::sql::binder
