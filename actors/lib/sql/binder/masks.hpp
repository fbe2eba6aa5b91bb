#pragma once

#include "actors/lib/sql/binder/binding.hpp"

// A mask is put on a value only as that leaves its statement, for the client, a variable or a table.
// Conditions, groups and orders see it as it is.
namespace sixty::sql::binder {

/// A masking function as the catalog keeps it. Throws unless it suits the type.
std::string checked_mask(const tsql::identifier& function, const sql_type& type);

/// Notes which of the columns of `rows` are made from masked ones.
void follow_masks(const relation& rows, statement_binding& statement);
/// Of a value whose columns have been followed. One that is made from the masked column `own` alone stays as
/// it is.
scalar masked(scalar given, const binding& context, std::optional<column_id> own = std::nullopt);
/// Whether storing that in the column `own` could move hidden parts of its value to where its mask shows
/// them.
bool would_unmask(const scalar& given, column_id own, const binding& context);
void mask_outputs(bound_select& rows, const binding& context);

}  // namespace sixty::sql::binder
