#pragma once

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/catalog/changes.hpp"

namespace sixty {

/// Writes one change, which is known to fit, within its commit's transaction.
void record_change(const change::any& made, std::uint64_t commit, sqlite::database& file);

}  // namespace sixty
