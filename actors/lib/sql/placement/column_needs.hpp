#pragma once

#include <unordered_map>

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::placer {

/// For each node, those of its columns that anything above it reads, in any of the places that it has in the
/// tree.
using column_needs = std::unordered_map<const relation*, column_set>;

column_needs find_needs(const relation& root, column_set wanted);

}  // namespace sixty::sql::placer
