#pragma once

#include <functional>

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"

// Views and functions, which are bound from their text at each use.
namespace sixty::sql::binder {

inline constexpr std::uint32_t max_call_depth = 32;

/// Calls `bind` where names mean what they mean in the module's own database. An error then names the module.
void within_module(const found_table& found, const binding& context, tsql::position where,
                   const std::function<void(const tsql::module_definition&, const binding&)>& bind);
/// The same, for a view or a table function. If it reads what the identity itself may not, its rows are
/// behind an op::barrier, so that no error of the reader's making can tell of a row that it hides.
bound_select rows_of_module(
    const found_table& found, const binding& context, tsql::position where,
    const std::function<bound_select(const tsql::module_definition&, const binding&)>& bind);
/// All of them, as NULLs of their types.
variable_map declare_variables(const tsql::script& code, const object_names& objects);
/// Converts the value to the variable's type.
void assign(variable_map& variables, const std::string& name, scalar given, const cast_site& site);
/// Throws unless the name is that of a function of this type.
found_table function_named(const tsql::dotted_name& name, std::string_view type, const binding& context);
/// A function's variables, with these arguments in its parameters.
variable_map with_arguments(const tsql::script& code, std::vector<scalar> arguments, const binding& own,
                            tsql::position where);

bound_select bind_inline_function(const tsql::table_reference& written, const binding& context);

}  // namespace sixty::sql::binder
