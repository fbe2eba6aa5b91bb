#pragma once

#include <span>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"

namespace sixty::sql::binder {

/// A varchar as it is compared with Unicode text, which has another order under a SQL_ collation.
scalar in_unicode_order(scalar text);
/// Only a count that is written in numbers bounds the length of a text function's result, or is checked
/// before the statement runs. A variable is a constant to the binder, and must do neither.
void hide_varying_counts(const functions::builtin& function, const tsql::expression& call,
                         std::span<functions::argument_facts> facts);

// These are for strict mode: Synapse would refuse the statement, or would give another value.

/// Checks a varchar that is a constant now, and makes one that was converted from Unicode check itself.
scalar held_to_code_page(scalar given, const binding& context, tsql::position where);
/// Fails in the rows where the text has a character outside the code page.
scalar with_code_page_check(scalar text);
/// Of an argument that is about to be converted to text.
void check_text_argument(const functions::builtin& function, std::size_t position, const scalar& given,
                         const binding& context, tsql::position where);
void check_checksum_arguments(const call_site& call);

}  // namespace sixty::sql::binder
