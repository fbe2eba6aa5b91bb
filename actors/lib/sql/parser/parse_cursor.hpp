#pragma once

#include "actors/lib/sql/parser/script.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"

namespace sixty::tsql {

/// What follows DECLARE, if that is a name and not a variable.
cursor_statement parse_cursor_declaration(token_stream& tokens);
/// OPEN, FETCH, CLOSE, DEALLOCATE, or a SET that gives a variable its cursor. Nothing if something else comes
/// next.
std::optional<cursor_statement> parse_cursor_use(token_stream& tokens);

}  // namespace sixty::tsql
