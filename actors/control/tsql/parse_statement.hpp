#pragma once

#include "actors/control/tsql/script.hpp"
#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// Any that holds no others, and declares nothing.
statement parse_statement(token_stream& tokens);

}  // namespace sixty::tsql
