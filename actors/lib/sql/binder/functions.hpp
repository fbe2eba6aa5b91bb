#pragma once

#include <string>
#include <vector>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"

namespace sixty::sql::binder {

/// Binds a call of a function that is neither an aggregate nor a window's.
scalar bind_function(const tsql::expression& call, const expression_binder& binder);
scalar bind_builtin(const functions::builtin& function, const tsql::expression& call,
                    const expression_binder& binder);
/// PARSE or TRY_PARSE, of `text`.
scalar bind_parse(scalar text, const sql_type& type, const tsql::expression& call,
                  const expression_binder& binder);

/// All of those functions, in order.
std::vector<std::string> function_names();

}  // namespace sixty::sql::binder
