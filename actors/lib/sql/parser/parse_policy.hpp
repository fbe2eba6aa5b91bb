#pragma once

#include "actors/lib/sql/parser/access_statements.hpp"
#include "actors/lib/sql/parser/token_stream.hpp"

namespace sixty::tsql {

/// CREATE or ALTER SECURITY POLICY.
policy_statement parse_policy(token_stream& tokens);

}  // namespace sixty::tsql
