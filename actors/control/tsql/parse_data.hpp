#pragma once

#include "actors/control/tsql/statements.hpp"
#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// SELECT, INSERT, UPDATE, DELETE or MERGE, with any common tables before it.
query_statement parse_query_statement(token_stream& tokens);

}  // namespace sixty::tsql
