#pragma once

#include "actors/control/tsql/script.hpp"
#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

bool at_module(token_stream& tokens);
/// CREATE or ALTER of a view, a procedure or a function.
define_statement parse_module_statement(token_stream& tokens);

}  // namespace sixty::tsql
