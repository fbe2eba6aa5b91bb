#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::binder {

/// Throws if the tree has grown past what a query may be, as views within views can make it.
relation_ptr within_limits(relation_ptr rows);

}  // namespace sixty::sql::binder
