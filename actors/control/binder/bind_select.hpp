#pragma once

#include "actors/control/binder/names.hpp"
#include "actors/control/binder/relation.hpp"

namespace sixty {

bound_query bind_query(const tsql::select_statement& select, const object_names& objects);

}  // namespace sixty
