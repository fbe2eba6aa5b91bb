#pragma once

#include "actors/lib/sql/binder/bind_statement.hpp"
#include "actors/lib/sql/materialized/view_definition.hpp"

namespace sixty::sql::materialized {

/// Has each of a query's groupings read a materialized view in the place of its tables, where one fits.
void use_views(binder::bound_query& query, const snapshot& catalog);

/// What gives the same as `grouping`, of which `query` is the summary, from the view's rows. `read` gives
/// those in the columns that it is passed. Null if the view does not fit.
///
/// The view needs no more than the query's conditions. Whatever else the query does with its tables has to be
/// possible from its keys and totals, so the query may group more coarsely, filter further and join other
/// tables.
relation_ptr from_view(const relation& grouping, const summary& query, const view_definition& view,
                       column_types& types, const std::function<relation_ptr(const column_list&)>& read);

}  // namespace sixty::sql::materialized
