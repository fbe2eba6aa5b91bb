#pragma once

#include "messages/catalog/changes.hpp"
#include "messages/catalog/locks.hpp"

// Which locks go together, and which a change needs.
namespace sixty::schema {

/// Whether two sessions can hold these on one table.
bool go_together(lock_mode one, lock_mode other);

/// Raises the table's mode to at least that. A temporary table needs no lock.
void add_lock(lock_set& locks, object_id table, lock_mode mode);

lock_set with_locks(lock_set locks, const lock_set& more);

bool covers(const lock_set& held, const lock_set& wanted);

lock_set locks_for(const change_list& changes);

}  // namespace sixty::schema
