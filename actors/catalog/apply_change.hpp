#pragma once

#include "actors/catalog/sqlite.hpp"
#include "messages/changes.hpp"
#include "messages/snapshot.hpp"

namespace sixty {

/// Makes one change to the snapshot of a commit, and to the file within that commit's transaction.
/// Throws if it no longer fits, because another commit came first.
void apply_change(const change::any& wanted, snapshot& next, sqlite::database& file);

}  // namespace sixty
