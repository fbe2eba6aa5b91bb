#pragma once

#include <vector>

#include "actors/lib/sql/binder/binding.hpp"
#include "messages/catalog/changes.hpp"

namespace sixty::sql::script {

/// sp_rename, given its three arguments.
change_list bind_renaming(const std::vector<scalar>& arguments, tsql::position where,
                          const binder::binding& context);

}  // namespace sixty::sql::script
