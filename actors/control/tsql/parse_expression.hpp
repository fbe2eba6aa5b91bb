#pragma once

#include "actors/control/tsql/token_stream.hpp"

namespace sixty::tsql {

/// Reads a value or a condition. The binder tells them apart.
expression parse_expression(token_stream& tokens);
/// A literal, name, call, CASE or parenthesized expression.
expression parse_primary(token_stream& tokens);
type_name parse_type_name(token_stream& tokens);

}  // namespace sixty::tsql
