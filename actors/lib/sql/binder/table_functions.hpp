#pragma once

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

/// STRING_SPLIT, OPENJSON, GENERATE_SERIES, or one that a user defined.
bound_select bind_table_function(const tsql::table_reference& written, const binding& context);

}  // namespace sixty::sql::binder
