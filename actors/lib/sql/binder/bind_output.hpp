#pragma once

#include "actors/lib/sql/binder/bind_row_changes.hpp"

namespace sixty::sql::binder {

/// Has a write fill a stage instead, and gives it the sequels that read that. So the change and its OUTPUT
/// agree on every value, identities too.
void bind_outputs(bound_query& bound, const tsql::query_statement& written, const changed_rows& changed,
                  const binding& context);

}  // namespace sixty::sql::binder
