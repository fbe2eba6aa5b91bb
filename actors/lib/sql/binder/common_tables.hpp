#pragma once

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

/// The rows of the common table with this name, if one is in scope. Each use is bound afresh.
std::optional<bound_select> bind_common_table(const tsql::dotted_name& name, const binding& context);

}  // namespace sixty::sql::binder
