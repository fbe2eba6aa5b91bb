#pragma once

#include "actors/control/tsql/script.hpp"
#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// Nothing, and nothing is read, unless one of access_statements.hpp's comes next.
std::optional<statement> parse_access_statement(token_stream& tokens);

}  // namespace sixty::tsql
