#pragma once

#include "actors/control/tsql/statements.hpp"
#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// What follows CREATE TABLE: columns, or a query.
statement parse_create_table(token_stream& tokens);
/// Columns in parentheses.
std::vector<key_column> parse_key(token_stream& tokens, bool has_directions);

}  // namespace sixty::tsql
