#pragma once

#include "actors/lib/sql/optimizer/renaming.hpp"

namespace sixty::sql::optimizer {

/// If two trees differ only in their columns' ids and are sure to give the same rows: which of the first's
/// columns each of the other's is.
std::optional<column_map> same_rows(const relation& first, const relation& other);

/// Of the node alone. It is the same for any two that `same_rows` would match.
std::size_t shape_of(const relation& rows);

}  // namespace sixty::sql::optimizer
