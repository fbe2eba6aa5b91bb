#pragma once

#include "actors/lib/sql/binder/bind_from.hpp"

namespace sixty::sql::binder {

/// Groups by the columns that the PIVOT does not mention, with one aggregate for each heading.
bound_select bind_pivot(const tsql::table_reference& written, const bound_source& input,
                        const binding& context);
/// Makes a row for each of the listed columns that is not NULL.
bound_select bind_unpivot(const tsql::table_reference& written, const bound_source& input,
                          const binding& context);

}  // namespace sixty::sql::binder
