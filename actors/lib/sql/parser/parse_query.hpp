#pragma once

#include "actors/lib/sql/parser/statements.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"

namespace sixty::tsql {

/// A query with its WITH and ORDER BY. If `into` is given, the first SELECT may have INTO, whose table goes
/// there.
query parse_query(token_stream& tokens, std::optional<dotted_name>* into = nullptr);
/// A query within a statement or a definition. Each side of a UNION there can have an ORDER BY for its TOP.
query parse_inner_query(token_stream& tokens);
/// What follows VALUES.
query parse_values(token_stream& tokens, bool takes_defaults = false);
/// Nothing unless TOP comes next.
std::optional<top_clause> parse_top(token_stream& tokens);
select_item parse_select_item(token_stream& tokens);
/// A variable, and its new value.
select_item parse_assignment(token_stream& tokens);
/// Nothing unless WITH comes next.
std::vector<common_table> parse_common_tables(token_stream& tokens);
query_options parse_query_options(token_stream& tokens);
std::vector<order_item> parse_order_items(token_stream& tokens);

/// Whether the parenthesis that comes next holds a query and nothing else.
/// That of ((SELECT 1) UNION SELECT 2) does, and those of ((SELECT 1) + 2) and ((SELECT 1) a JOIN b ...) do
/// not.
bool at_subquery(token_stream& tokens, std::size_t ahead = 0);
query_ptr parse_subquery(token_stream& tokens);

}  // namespace sixty::tsql
