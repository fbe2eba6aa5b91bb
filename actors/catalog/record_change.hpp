#pragma once

#include <span>

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/catalog/changes.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty {

/// For a change that has just been made in `after`.
void record_change(const change::any& made, const snapshot& after, sqlite::database& file);
/// Once all of a commit's changes have been made.
void record_sketches(std::span<const change::any> made, const snapshot& before, const snapshot& after,
                     sqlite::database& file);

}  // namespace sixty
