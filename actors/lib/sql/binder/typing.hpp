#pragma once

#include <vector>

#include "actors/lib/sql/binder/date_casts.hpp"
#include "actors/lib/sql/ir/scalar.hpp"
#include "actors/lib/sql/parser/syntax.hpp"

// T-SQL's rules for the types of operands and results.
namespace sixty::sql::binder {

/// `default_length` is what a varchar and its like get without one: 1 in a table, 30 in CAST.
sql_type resolve_type(const tsql::type_name& written, std::int32_t default_length, collation rules);
collation resolve_collation(const tsql::identifier& name);

scalar implicit_cast(scalar operand, const sql_type& type, const cast_site& site);
scalar explicit_cast(scalar operand, const sql_type& type, operation how, const cast_site& site);
/// For storing in a column: text that does not fit is an error, and is not cut.
scalar assignment_cast(scalar operand, const sql_type& type, const cast_site& site);
/// Text as it is, and anything else converted to varchar.
scalar as_text(scalar operand, collation rules, const cast_site& site);

/// Gives all the texts among `operands` the collation that wins.
void agree_on_collation(std::vector<scalar>& operands, tsql::position where);
/// Converts all operands to the type that takes precedence, as the results of a CASE are. Returns that type.
sql_type unify(std::vector<scalar>& operands, const cast_site& site);
/// Converts all operands to one type that compares rightly as it is held, and in which no digit is lost.
void unify_for_comparison(std::vector<scalar>& operands, const cast_site& site);

scalar make_comparison(comparator by, scalar left, scalar right, const cast_site& site);
/// Equality in which NULL is a value like any other.
scalar make_same(scalar left, scalar right, const cast_site& site);
scalar make_arithmetic(operation name, scalar left, scalar right, const cast_site& site);

/// For a function that gives a sql_variant. The result keeps its own type, which every driver and operator
/// takes, and becomes a sql_variant where it meets a value of another family.
scalar as_variant_result(scalar given);

}  // namespace sixty::sql::binder
