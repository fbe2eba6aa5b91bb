#pragma once

#include "actors/lib/sql/binder/bind_from.hpp"

namespace sixty::sql::binder {

/// Every mention of a table comes through here, to get its security policy and its masks. The rows that the
/// policy lets through come from an op::barrier, so nothing that can fail is tried on the others.
void secure_table(bound_source& scanned, const found_table& table, const binding& context);

/// The rows of `scanned` for which the function that is called gives a row. Null if that is so of any row.
relation_ptr rows_that_pass(const tsql::expression& call, const relation_ptr& rows, scope::source scanned,
                            const binding& context);

}  // namespace sixty::sql::binder
