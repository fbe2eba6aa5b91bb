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

/// A call of a text function. Under an _SC or _UTF8 collation, one that counts characters takes a surrogate
/// pair as one.
scalar call_by_characters(operation name, sql_type result, std::vector<scalar> operands,
                          const std::string& function);
inline bool is_utf8_text(const sql_type& type) {
  return type.is_text() && !type.is_national() && type.rules.tells(collation::utf8);
}
/// A varchar of a _UTF8 collation as binary. Anything else stays as it is.
scalar as_its_bytes(scalar text);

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
