#pragma once

#include "actors/lib/sql/binder/special_functions.hpp"

namespace sixty::sql::binder {

/// OBJECTPROPERTY and its kin. As in SQL Server, a property that is unknown, or does not apply, is NULL.
function_table property_functions();

}  // namespace sixty::sql::binder
