#pragma once

#include "actors/lib/sql/binder/binding.hpp"

namespace sixty::sql::binder {

/// A system view becomes rows before its query's conditions are bound. This reads them ahead, so that in
///   SELECT c.name FROM sys.columns c JOIN sys.tables t ON t.object_id = c.object_id WHERE t.name = 'Sales'
/// neither view has to describe any other table. The conditions are still applied afterwards.
///
/// An outer join's ON says nothing of the side that it keeps: with LEFT JOIN and `ON c.object_id = 5`, all of
/// the columns are still wanted.
sought_objects find_sought(const tsql::select_block& block, const binding& context);

}  // namespace sixty::sql::binder
